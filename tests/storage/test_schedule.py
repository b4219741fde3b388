from bisect import bisect_left

import pytest

from kolisten.storage.schedule import HOUR, Schedule


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def commit_times(hours, urgent):
    """With a sitting that ends at every moment."""
    clock, times = Clock(), []
    schedule = Schedule(clock)
    while clock.now < hours * HOUR:
        schedule.begin()
        schedule.spend_commit()
        times.append(clock.now)
        schedule.request(urgent=urgent)
        clock.now += schedule.seconds_to_wait()
    return times


def test_no_hour_has_more_than_sixty_commits_with_the_one_at_shutdown():
    times = commit_times(hours=30, urgent=True)
    assert max(bisect_left(times, start + HOUR + 1) - index for index, start in enumerate(times)) == 59


def test_a_month_without_rest_stays_within_a_few_thousand_commits():
    assert 3000 < len(commit_times(hours=30 * 24, urgent=False)) <= 3480


def test_failures_back_off_and_a_request_does_not_cut_the_wait_short():
    schedule, waits = Schedule(Clock()), []
    for _ in range(10):
        schedule.failed(0, urgent=False)
        schedule.request(urgent=True)
        waits.append(schedule.seconds_to_wait())
    assert waits == [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]


@pytest.mark.parametrize(("retry_after", "wait"), [(90, 90), (10**9, HOUR)])
def test_the_hubs_own_wait_is_respected(retry_after, wait):
    schedule = Schedule(Clock())
    schedule.failed(retry_after, urgent=False)
    assert schedule.seconds_to_wait() == wait
