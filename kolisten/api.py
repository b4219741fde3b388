"""Making, running and reading a study from Python. The commands and the wizard are calls to this."""

import logging
import socket
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, cast, get_args
from urllib.parse import urlencode

from kolisten.environment import Environment
from kolisten.evaluation.building.checks import CheckFindings, check_study
from kolisten.evaluation.building.configure import configure_study
from kolisten.evaluation.building.copies import copying_study
from kolisten.evaluation.building.setting_checks import setting_warnings
from kolisten.evaluation.building.sources import GivenSource, parse_sources
from kolisten.evaluation.building.spoken_checks import SpokenChecks, parse_checks
from kolisten.evaluation.problems import InputError, explain_failure
from kolisten.evaluation.study.manifest_file import find_manifest, read_manifest
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.tracking import Track, untracked

if TYPE_CHECKING:
    from pandas import DataFrame

    from kolisten.collected import Source
    from kolisten.deployment import Deployed
    from kolisten.evaluation.building.build import Built
    from kolisten.evaluation.building.sentences import GivenSentences
    from kolisten.report.build import Report
    from kolisten.web.server import Server

Place = str | PathLike[str]

_MOST_FINDINGS = 20  # that `build` tells of
_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, slots=True)
class Progress:
    """Is told how the work goes. By default, notes and warnings go to the logger "kolisten".

    >>> lines = []
    >>> study = kolisten.Study("study", progress=kolisten.Progress(tell=lines.append))
    >>> _ = study.configure(stop_when="best")
    >>> lines[0][:30]
    'warning: The study has no size'
    """

    tell: Callable[[str], None] = logging.getLogger("kolisten").warning
    track: Track = untracked  # is given a long step's items and its name, and yields the items


_LOGGED = Progress()


@contextmanager
def _one_error() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise InputError(explain_failure(error)) from error


class Study:
    """A study's folder. Votes are kept in `data_dir`, which is EVAL_DATA_DIR or data/ unless it is given.

    >>> study = kolisten.Study("study")
    >>> study.systems, study.settings.test
    (['new', 'old'], 'dictation')
    """

    @_one_error()
    def __init__(self, folder: Place, *, data_dir: Place | None = None, progress: Progress = _LOGGED) -> None:
        self._manifest = find_manifest(Path(folder).expanduser()).absolute()
        self._data_dir = Path(data_dir or Environment.read().data_dir).expanduser().absolute()
        self._progress = progress
        self.folder = self._manifest.parent
        self.built: Built | None = None  # what `build` did, if it gave this study
        self.findings: CheckFindings | None = None  # of the last check

    def __repr__(self) -> str:
        return f"kolisten.Study({str(self.folder)!r})"

    @property
    def settings(self) -> Settings:
        """The settings as they are now.

        >>> kolisten.Study("study").settings.sitting
        9
        """
        if (manifest := read_manifest(self._manifest)).problems:
            raise InputError(*manifest.problems)
        return manifest.settings

    @property
    def systems(self) -> list[str]:
        """The names of the systems that are under test.

        >>> kolisten.Study("study").systems
        ['new', 'old']
        """
        clips = read_manifest(self._manifest).clips.values()
        return list(dict.fromkeys(clip.system for clip in clips if clip.kind == "test"))

    @_one_error()
    def configure(
        self,
        *,
        off: Iterable[str] = (),
        same_question: bool = False,
        spoken_checks: int | None = None,
        check_voice: GivenSource | None = None,
        **settings: Any,
    ) -> Settings:
        """Changes all of these settings or none, and gives the result. None puts a setting back to its default.

        So does naming it in `off`, which happens first.
        `same_question` says that a new `ask` or `labels` only rewords the question, so that earlier votes still count.
        `spoken_checks` makes that many attention checks, which `check_voice` speaks.

        >>> kolisten.Study("study").configure(scale="1-7", margins={"score": 0.3}).scale
        (1, 7)
        """
        checks = parse_checks(spoken_checks, check_voice)
        return self._configure(settings, off, checks, same_question=same_question)

    def _configure(
        self, settings: Mapping[str, Any], off: Iterable[str], checks: SpokenChecks | None, **flags: bool
    ) -> Settings:
        changed = configure_study(self._manifest, settings, _names(off), checks=checks, note=self._note, **flags)
        for warning in setting_warnings(read_manifest(self._manifest)):
            self._warn(warning)
        return changed

    @_one_error()
    def copy(
        self,
        out: Place,
        *,
        off: Iterable[str] = (),
        spoken_checks: int | None = None,
        check_voice: GivenSource | None = None,
        **settings: Any,
    ) -> "Study":
        """Makes another study from the same clips, with an id of its own and these changes, as in `configure`.

        >>> kolisten.Study("study").copy("cmos", test="cmos").settings.test
        'cmos'
        """
        out, checks = Path(out).expanduser(), parse_checks(spoken_checks, check_voice)
        with copying_study(self._manifest, out) as draft:
            progress = replace(
                self._progress, tell=lambda line: self._progress.tell(line.replace(str(draft), str(out)))
            )
            Study(draft, progress=progress)._configure(settings, off, checks, is_new=True)
        return Study(out, data_dir=self._data_dir, progress=self._progress)

    @_one_error()
    def check(self) -> CheckFindings:
        """Lists all that would spoil the test, in `.errors` and `.warnings`.

        >>> kolisten.Study("study").check().errors
        []
        """
        self.findings = check_study(self._manifest, self._progress.track)
        return self.findings

    @_one_error()
    def serve(
        self, *later: "Study | Place", share: bool = False, host: str | None = None, port: int | None = None
    ) -> "Server":
        """Starts the test and returns at once. `share` gets a public link, and `later` studies follow on the same link.

        The server runs until its `stop()` is called, or its `with` block or Python ends. Stopping loses no vote.

        >>> with kolisten.Study("study").serve() as server:
        ...     print(server.url)
        http://127.0.0.1:.../
        """
        from kolisten.web.server import start_server

        return start_server(self._followed_by(later), self._environment(), host=host, port=port, share=share)

    @contextmanager
    def try_out(self) -> Iterator[str]:
        """Gives a link at which you can take the test yourself. Those votes are thrown away.

        >>> with kolisten.Study("study").try_out() as link:
        ...     print(link)
        http://127.0.0.1:.../
        """
        from kolisten.evaluation.listening.links import new_invitation, with_invitation
        from kolisten.secret import open_keyring
        from kolisten.web.server import start_server

        with TemporaryDirectory() as scratch, ExitStack() as running:
            environment = Environment(Path(scratch))  # it has no token, so nothing reaches the Hub
            with _one_error():
                # At the usual port, a listener with the real test's link could land here, and lose their votes.
                with socket.create_server((_LOOPBACK, 0)) as spare:
                    port = spare.getsockname()[1]
                link = running.enter_context(start_server([self._manifest], environment, host=_LOOPBACK, port=port)).url
            manifest = read_manifest(self._manifest)
            if crowd := manifest.settings.crowd:
                link += f"?{urlencode({crowd.parameter: 'try-out'})}"
            if manifest.settings.invited:
                link = with_invitation(link, new_invitation(open_keyring(environment), manifest.id))
            yield link

    @_one_error()
    def deploy(self, space: str, *later: "Study | Place", token: str = "", dry_run: bool = False) -> "Deployed":
        """Puts the test on a Hugging Face Space. Without `token`, it takes HF_TOKEN.

        >>> kolisten.Study("study").deploy("tester/listening").url
        'http...'
        """
        from kolisten.deployment import deploy

        return deploy(space, self._followed_by(later), self._environment(token), dry_run=dry_run)

    @_one_error()
    def votes(self, source: "Source" = "both") -> "DataFrame":
        """Every vote on this study, local and on the Hub, with the columns of an export. Not all of them may count.

        >>> int(kolisten.Study("study").votes()["listener"].nunique())
        9
        """
        from kolisten.collected import Source, collect
        from kolisten.storage.export import of_studies

        _require_choice("source", source, Source)
        environment = self._environment()
        study = environment.open_study(str(self._manifest))
        votes = collect(environment, source, [study]).votes
        clips = votes[["study", "clip_sha256", "clip_a_sha256"]].astype(object).fillna("").to_dict("records")
        return votes.loc[list(map(of_studies([study]), cast("list[dict[str, Any]]", clips)))].reset_index(drop=True)

    @_one_error()
    def report(
        self,
        out: Place | None = None,
        *,
        paper: bool = False,
        language: Literal["en", "ko"] = "en",
        where: Iterable[str] = (),
        one_look: bool = False,
        keep_replaced: bool = False,
        lower_is_better: Iterable[str] = (),
        old: str = "",
        new: str = "",
        source: "Source" = "both",
        token: str = "",
    ) -> "Report":
        """The results, in `.systems`, `.pairs`, `.asr` and `.words`. A notebook shows the report's first screen.

        With `out`, it also writes the report's folder. `language` is the one that the report is written in.

        >>> list(kolisten.Study("study").report().systems.index)
        ['new', 'old']
        """
        from kolisten.collected import Source
        from kolisten.report.build import make_report
        from kolisten.report.folder import write_reports
        from kolisten.report.loading import Request
        from kolisten.report.translation import ReportLanguage

        _require_choice("source", source, Source)
        _require_choice("language", language, ReportLanguage)
        request = Request(
            study=str(self._manifest),
            source=source,
            where=_names(where),
            one_look=one_look,
            keep_replaced=keep_replaced,
            lower_is_better=_names(lower_is_better),
            old=old,
            new=new,
            language=language,
        )
        report = make_report(self._environment(token), request, self._warn, self._progress.track)
        if out is not None:
            write_reports([report], Path(out).expanduser(), paper=paper, warn=self._warn)
        return report

    def _followed_by(self, later: Iterable["Study | Place"]) -> list[Path]:
        return [(study if isinstance(study, Study) else Study(study))._manifest for study in (self, *later)]

    def _environment(self, token: str = "") -> Environment:
        environment = Environment.read()
        return replace(environment, data_dir=self._data_dir, token=token.strip() or environment.token)

    def _note(self, message: str) -> None:
        self._progress.tell(f"note: {message}")

    def _warn(self, message: str) -> None:
        self._progress.tell(f"warning: {message}")


@_one_error()
def build(
    sentences: "GivenSentences | None" = None,
    *,
    systems: Mapping[str, GivenSource] | None = None,
    out: Place,
    anchors: Iterable[str] = (),
    reference: Place | None = None,
    layout: str = "",
    correct: Iterable[str] = (),
    allow_missing: bool = False,
    title: str = "",
    id: str = "",
    seed: int = 0,
    progress: Progress = _LOGGED,
    **settings: Any,
) -> Study:
    """Makes a study in the folder `out`, or adds to the one that is there, and checks it.

    `sentences` is a path, a DataFrame or a list of texts. A study that exists needs none. A system is a folder, an
    engine's name, or a function that takes a text and gives its samples and their rate. The other arguments are
    those of the command, and any setting. `condition={"noise_db": 0, "telephone": True}` degrades the clips.

    >>> kolisten.build(["약을 드세요.", "물을 드세요."], systems={"mine": speak}, out="mos", test="mos").systems
    ['mine']
    >>> kolisten.build(systems={"v2": "wavs/"}, out="mos").systems
    ['mine', 'v2']
    """
    from kolisten.evaluation.building.build import build_study

    out = Path(out).expanduser()
    if seed and isinstance(condition := settings.get("condition"), Mapping) and "noise_db" in condition:
        settings["condition"] = {"seed": seed, **condition}
    of_checks: dict[str, Any] = {key: settings.pop(key) for key in ("spoken_checks", "check_voice") if key in settings}
    # Checks can be spoken only once the study has clips, and so can their rule be declared.
    of_checks |= {"attention": settings.pop("attention")} if of_checks and "attention" in settings else {}
    built = build_study(
        sentences,
        parse_sources(systems or {}, seed),
        out,
        layout=layout,
        anchors=_names(anchors),
        reference=None if reference is None else Path(reference).expanduser(),
        settings=settings,
        to_correct=_names(correct),
        allow_missing=allow_missing,
        study_id=id,
        title=title,
        track=progress.track,
    )
    study = Study(out, progress=progress)
    study.built = built
    for note in built.notes:
        study._note(note)
    if of_checks:
        study.configure(**of_checks)
    findings = study.check().lines()
    for line in findings[:_MOST_FINDINGS]:
        progress.tell(line)
    if len(findings) > _MOST_FINDINGS:
        progress.tell(f"`check({str(out)!r})` lists {len(findings) - _MOST_FINDINGS:,} more.")
    return study


def _names(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def _require_choice(name: str, given: str, choices: Any) -> None:
    if given not in get_args(choices):
        raise InputError(f"`{name}={given!r}`: choose from {', '.join(get_args(choices))}.")
