"""The wizard's page, and its steps from choosing a test to the results."""

from pathlib import Path
from typing import Any

import gradio as gr

from kolisten import api
from kolisten.environment import Environment
from kolisten.evaluation.building.setting_changes import change_settings
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.simulation.power import listeners_needed
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.manifest_file import read_manifest
from kolisten.flags import as_command
from kolisten.wizard.desk import Desk, Recipe
from kolisten.wizard.form import SettingsForm
from kolisten.wizard.materials import Materials
from kolisten.wizard.step import Runner, Work, outcome_box
from kolisten.wizard.words import Words

RESULTS = "/results"
_STEPS = ("step_materials", "step_test", "step_try", "step_link")
_SHARES_OF_SCALE = (0.1, 0.2, 0.3)


def make_page(desk: Desk, folder: Path, language: str) -> gr.Blocks:
    say = Words(language)
    page = gr.Blocks(title=say("title"), analytics_enabled=False)
    with page:
        place = gr.Textbox(str(folder), label=say("folder"), info=say("about_folder"), render=False)
        command, python = (
            gr.Textbox(label=say(name), interactive=False, buttons=["copy"], lines=2, render=False, elem_id=name)
            for name in ("command", "python")
        )
        runner = Runner(say, place, command, python)
        gr.Markdown(f"# {say('title')}")
        gr.HTML(say("other_language"), padding=False)
        with gr.Tabs() as tabs:

            def next_button(step: int) -> None:
                gr.Button(say("next", step=say(_STEPS[step]))).click(lambda: gr.Tabs(selected=step), None, tabs).then(
                    None, js="() => window.scrollTo(0, 0)"
                )

            with gr.Tab(say(_STEPS[0]), id=0):
                materials = Materials(runner, desk)
                next_button(1)
            with gr.Tab(say(_STEPS[1]), id=1):
                choice = _TestChoice(runner, desk, tabs)
            with gr.Tab(say(_STEPS[2]), id=2):
                _try_out(runner, desk, choice)
                next_button(3)
            with gr.Tab(say(_STEPS[3]), id=3):
                _Launch(runner, desk, choice).open_on(page.load)
        with gr.Accordion(say("recipe"), open=False):
            command.render()
            python.render()
        materials.open_on(page.load, place.submit, place.blur)
        choice.open_on(page.load, place.submit, place.blur, command.change)
    return page


class _TestChoice:
    def __init__(self, runner: Runner, desk: Desk, tabs: gr.Tabs) -> None:
        self._runner, self._desk, self._tabs, self._form = runner, desk, tabs, SettingsForm(runner.say)
        self._needed = outcome_box("needed")
        save = gr.Button(runner.say("save_and_next", step=runner.say(_STEPS[2])), variant="primary")
        self._fields = fields = [*self._form.fields, self._form.same_question]
        runner.on([self._form.test.input, self._form.sitting.blur], self._consider, self._needed, fields, fields)
        runner.on([save.click], self._save, outcome_box("saved"), fields, [*fields, tabs])
        self.test = self._form.test

    def saved_study(self, work: Work) -> api.Study:
        """The tabs let a user pass the button, and listeners would then be given another test than the one shown."""
        if work.values[self.test] not in (None, work.study.settings.test):
            raise InputError(work.say("unsaved"))
        return work.study

    def open_on(self, *events: Any) -> None:
        self._runner.on(events, self._open, self._needed, (), self._fields)

    def _open(self, work: Work) -> None:
        work.updates = self._form.showing(work.study.settings, work.study.systems)
        _tell_listeners_needed(work, {})

    def _consider(self, work: Work) -> None:
        work.updates = self._form.for_test(work.values[self._form.test])
        _tell_listeners_needed(work, self._form.changes(work.values, work.study.settings))

    def _save(self, work: Work) -> None:
        study = work.study
        if changes := self._form.changes(work.values, study.settings):
            study.configure(**changes)
            work.recipe = Recipe.of_study(work.folder, "configure", **changes)
            if self._desk.server:
                work.tell("warning", "restart")
        work.updates |= self._form.showing(study.settings, study.systems)
        if work.lines:  # they are there to be read
            work.tell("done", "saved")
        else:
            work.updates[self._tabs] = gr.Tabs(selected=2)


def _tell_listeners_needed(work: Work, changes: dict[str, Any]) -> None:
    manifest = read_manifest(work.folder)
    wishes = {name: value for name, value in changes.items() if name in ("test", "sitting")}
    settings = change_settings(manifest, wishes, changes.get("off", ())).settings
    contents = Contents(manifest.clips.values())
    sentences, scale = len(contents.of_kind("test")), settings.scales_asked[0]
    # Few sentences can show only a large difference, so the smallest that they can show is given.
    for share in _SHARES_OF_SCALE:
        difference = share * (scale.high - scale.low)
        if needed := listeners_needed(settings, len(contents.tested_systems), sentences, difference):
            in_words = f"difference_{settings.test}" if f"difference_{settings.test}" in work.say else "difference"
            size = work.say(in_words, points=difference, percent=100 * difference, low=scale.low, high=scale.high)
            work.tell("note", "needed", listeners=needed, difference=size)
            return
    work.tell("warning", "more_sentences", sentences=sentences)


def _try_out(runner: Runner, desk: Desk, choice: _TestChoice) -> None:
    def start(work: Work) -> None:
        work.link, work.link_text = desk.try_out(choice.saved_study(work)), work.say("open_try_out")
        work.tell("done", "trying", test=work.study.settings.listening_test.long_title.read_in(work.say.language))

    gr.Markdown(runner.say("about_try"))
    runner.on([gr.Button(runner.say("try"), variant="primary").click], start, outcome_box("trying"), [choice.test])


class _Launch:
    def __init__(self, runner: Runner, desk: Desk, choice: _TestChoice) -> None:
        self._runner, self._desk, self._choice, say = runner, desk, choice, runner.say
        gr.Markdown(say("about_here", folder=Environment.read().data_dir.absolute()))
        self._reach = gr.Radio([(say("local"), "local"), (say("shared"), "shared")], value="local", label=say("reach"))
        with gr.Row():
            start, stop = gr.Button(say("serve"), variant="primary"), gr.Button(say("stop"))
        self._serving = outcome_box("serving")
        gr.Markdown(say("about_space"))
        self._space = gr.Textbox(label=say("space"), info=say("about_space_name"), placeholder="me/listening-test")
        unsaved = gr.InputHTMLAttributes(autocomplete="off")
        self._token = gr.Textbox(label=say("token"), info=say("about_token"), type="password", html_attributes=unsaved)
        deploy, deployed = gr.Button(say("deploy")), outcome_box("deployed")
        gr.Markdown(say("about_results"))
        report, reported = gr.Button(say("report")), outcome_box("reported")
        self._summary = gr.HTML(elem_id="summary", padding=False)
        runner.on([start.click], self._serve, self._serving, [self._reach, choice.test])
        runner.on([stop.click], self._stop, self._serving)
        runner.on([deploy.click], self._deploy, deployed, [self._space, self._token, choice.test])
        runner.on([report.click], self._report, reported, [self._token], [self._summary])

    def open_on(self, *events: Any) -> None:
        self._runner.on(events, self._show_link, self._serving)

    def _show_link(self, work: Work) -> None:
        if self._desk.server:
            work.link = self._desk.server.url
            test = self._desk.served_test.long_title.read_in(work.say.language)
            work.tell("done", "serving_here" if "//127.0.0.1" in work.link else "serving", test=test)

    def _serve(self, work: Work) -> None:
        share = work.values[self._reach] == "shared"
        self._desk.serve(self._choice.saved_study(work), share=share)
        self._show_link(work)
        if share and "//127.0.0.1" in work.link:
            work.tell("warning", "not_shared")
        _tell_who_may_vote(work)
        work.recipe = Recipe.of_study(work.folder, "serve", **{"share": True} if share else {})

    def _stop(self, work: Work) -> None:
        self._desk.stop_serving()
        work.tell("done", "stopped")

    def _deploy(self, work: Work) -> None:
        space, token = (work.values[self._space] or "").strip(), work.values[self._token] or ""
        if not space or not (token.strip() or Environment.read().token):
            raise InputError(work.say("space_and_token"))
        deployed = self._choice.saved_study(work).deploy(space, token=token)
        work.link, work.recipe = deployed.url, Recipe.of_study(work.folder, "deploy", space)
        work.tell("done", "deployed")
        if deployed.is_private:
            work.tell("warning", "private_space")
        _tell_who_may_vote(work)

    def _report(self, work: Work) -> None:
        work.updates[self._summary] = ""
        out = Path(f"{work.folder.resolve()}-report")
        language: Any = work.say.language
        report = work.study.report(out, language=language, token=work.values[self._token] or "")
        self._desk.report_page = out / "report.html"
        work.updates[self._summary] = report._repr_html_()
        work.link, work.link_text = RESULTS, work.say("open_report")
        work.tell("done", "reported", folder=out)
        command = as_command(f"report(study={str(work.folder)!r}, out={str(out)!r})")
        work.recipe = Recipe(command, Recipe.of_study(work.folder, "report", str(out)).python)


def _tell_who_may_vote(work: Work) -> None:
    settings = work.study.settings
    if settings.invited:
        work.tell("note", "invited", folder=work.folder, url=work.link)
    elif settings.crowd:
        work.tell("note", "crowd", parameter=settings.crowd.parameter)
