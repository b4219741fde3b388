"""The first step: sentences and audio go in, and a study comes out."""

from pathlib import Path
from typing import NamedTuple

import gradio as gr
import numpy as np

from kolisten.evaluation.building.layouts import LAYOUTS
from kolisten.evaluation.building.sentences import SentenceTable, read_sentences, sentences_of
from kolisten.evaluation.files.text import one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_doubt
from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.sound.measuring import read_sound
from kolisten.evaluation.study.manifest_file import read_manifest
from kolisten.wizard.desk import Desk, build_from_uploads
from kolisten.wizard.step import Runner, Work, outcome_box
from kolisten.wizard.uploads import GB, LARGEST_UNPACKED, LARGEST_UPLOAD, MOST_FILES

_MOST_SYSTEMS = 8  # in one go
_SENTENCES_SHOWN = 200
_CLIPS_OFFERED = 20  # of each system


class _SystemFields(NamedTuple):
    name: gr.Textbox
    human: gr.Checkbox
    files: gr.File


class Materials:
    def __init__(self, runner: Runner, desk: Desk) -> None:
        self._desk, say = desk, runner.say
        runner.folder.render()
        self._state = outcome_box("state")
        gr.Markdown(say("about_sheet"))
        self._sheet = gr.File(label=say("sheet"), height=140, elem_id="sheet")
        self._reading = outcome_box("reading")
        self._sentences = gr.Dataframe(visible=False, interactive=False, wrap=True, max_height=280, elem_id="sentences")
        self._language = gr.Dropdown(
            [("한국어", "ko"), ("English", "en")],
            value=DEFAULT_LANGUAGE,
            label=say("language"),
            info=say("about_language"),
            allow_custom_value=True,
        )
        limits = {"size": LARGEST_UPLOAD // GB, "unpacked": LARGEST_UNPACKED // GB, "files": MOST_FILES}
        gr.Markdown(say("about_systems", **limits))
        self._systems: list[_SystemFields] = []
        rows = []
        for number in range(1, _MOST_SYSTEMS + 1):
            with gr.Row(visible=number <= 2) as row:
                with gr.Column(min_width=220), gr.Group():
                    name = gr.Textbox(label=say("system_name", number=number), placeholder=say("name_of_zip"))
                    human = gr.Checkbox(label=say("human"))
                files = gr.File(
                    label=say("audio"), file_count="multiple", height=140, scale=2, elem_id=f"audio-{number}"
                )
            self._systems.append(_SystemFields(name, human, files))
            rows.append(row)
        shown = gr.State(2)
        gr.Button(say("another_system"), size="sm").click(
            lambda count: [count + 1, *(gr.update(visible=place <= count) for place in range(_MOST_SYSTEMS))],
            shown,
            [shown, *rows],
        )
        with gr.Accordion(say("more_materials"), open=False):
            self._references = gr.File(label=say("reference"), file_count="multiple", height=140, elem_id="references")
            self._allow_missing = gr.Checkbox(label=say("allow_missing"))
            self._layout = gr.Dropdown([(say("as_detected"), ""), *LAYOUTS], value="", label=say("layout"))
        build, outcome = gr.Button(say("build"), variant="primary"), outcome_box("built")
        self._clip = gr.Dropdown([], label=say("play_a_clip"), visible=False, allow_custom_value=True, elem_id="clips")
        self._player = gr.Audio(visible=False, interactive=False, show_label=False, buttons=[], elem_id="player")

        self._runner, self._shown = runner, [self._sentences, self._language, self._clip, self._player]
        uploads = [field for system in self._systems for field in system]
        reading = [self._sheet, self._layout, self._language]
        runner.on([self._sheet.upload, self._layout.input], self._read, self._reading, reading, self._shown)
        inputs = [*reading, *uploads, self._references, self._allow_missing]
        runner.on([build.click], self._build, outcome, inputs, [*self._shown, *uploads, self._state])
        runner.on([self._clip.input], self._play, self._reading, [self._clip], [self._player])

    def open_on(self, *events: object) -> None:
        self._runner.on(events, self._open, self._state, (), self._shown)

    def _open(self, work: Work) -> None:
        work.updates = {field: gr.update(visible=False) for field in (self._sentences, self._clip, self._player)}
        if work.has_study:
            work.tell("note", "opened", systems=", ".join(work.study.systems))
            self._show_study(work)
        else:
            work.tell("note", "new_study", folder=work.folder.absolute())

    def _read(self, work: Work) -> None:
        if not (sheet := work.values[self._sheet]):
            return
        work.updates[self._sentences] = gr.update(visible=False)
        try:
            table = read_sentences(sheet, work.values[self._layout])
        except InputError as error:
            raise InputError(*(line.replace(sheet, Path(sheet).name) for line in error.problems)) from None
        work.tell("done", "read", count=len(table.rows))
        work.lines += [f"note: {note.replace(sheet, Path(sheet).name)}" for note in table.notes]
        self._show_sentences(work, table)
        texts = (entry.text for entry in table.rows.values())
        # The language decides how answers are scored, so it is asked for where Korean would be wrong.
        if not work.has_study and work.values[self._language] == DEFAULT_LANGUAGE and language_doubt(texts, None):
            work.updates[self._language] = None
            work.tell("warning", "which_language")

    def _build(self, work: Work) -> None:
        values, systems, humans = work.values, [], []
        for name, human, files in self._systems:
            uploads = [Path(file) for file in values[files] or ()]
            zip_name = uploads[0].stem if len(uploads) == 1 and uploads[0].suffix.lower() == ".zip" else ""
            if bool(called := one_line(values[name] or "") or one_line(zip_name)) != bool(uploads):
                raise InputError(work.say("name_and_audio"))
            systems += [(called, uploads)] if uploads else []
            humans += [called] if uploads and values[human] else []
        if not work.has_study and not (systems and values[self._sheet]):
            raise InputError(work.say("sheet_and_audio"))
        if not values[self._language]:
            raise InputError(work.say("which_language"))
        options = {"anchors": humans, "layout": values[self._layout], "allow_missing": values[self._allow_missing]}
        if values[self._language] != (work.study.settings.language if work.has_study else DEFAULT_LANGUAGE):
            options["language"] = values[self._language]
        work.recipe = build_from_uploads(
            work.folder,
            Path(values[self._sheet]) if values[self._sheet] else None,
            systems,
            [Path(file) for file in values[self._references] or ()],
            {name: value for name, value in options.items() if value},
            work.progress,
        )
        has_errors = any(line.startswith("error: ") for line in work.lines)
        work.tell(
            *("warning", "built_with_errors") if has_errors else ("done", "built"),
            systems=", ".join(work.study.systems),
        )
        if self._desk.server:
            work.tell("warning", "restart")
        work.updates[self._state] = ""
        for name, human, files in self._systems:
            work.updates |= {name: "", human: False, files: None}
        self._show_study(work)

    def _show_study(self, work: Work) -> None:
        manifest = read_manifest(work.folder)
        table = sentences_of(manifest)
        self._show_sentences(work, table)
        offered = {entry.sentence for entry in list(table.rows.values())[:_CLIPS_OFFERED]}
        clips = [
            (f"{clip.system}: {clip.text}", clip.file) for clip in manifest.clips.values() if clip.sentence in offered
        ]
        work.updates[self._language] = manifest.settings.language
        if clips:
            work.updates[self._clip] = gr.update(choices=clips, value=clips[0][1], visible=True)
            self._show_clip(work, clips[0][1])

    def _show_sentences(self, work: Work, table: SentenceTable) -> None:
        entries = list(table.rows.values())
        has_kinds = any(entry.kind != "test" for entry in entries)
        headers = [work.say(name) for name in ("column_id", "column_text", *["column_kind"] * has_kinds)]
        rows = [[e.sentence, e.text, *[work.say(f"kind_{e.kind}")] * has_kinds] for e in entries[:_SENTENCES_SHOWN]]
        widths = ["20%", "55%", "25%"] if has_kinds else ["20%", "80%"]  # or a phone cuts the sentences off
        shown = {"headers": headers, "data": rows}
        work.updates[self._sentences] = gr.update(value=shown, column_widths=widths, visible=True)

    def _play(self, work: Work) -> None:
        self._show_clip(work, work.values[self._clip] or "")

    def _show_clip(self, work: Work, file: str) -> None:
        try:
            sound = read_sound(ClipFiles(work.folder).measure(file).path)
        except ClipError as error:
            raise InputError(f"{file} {error}") from None
        samples = (sound.samples.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16)
        work.updates[self._player] = gr.update(value=(sound.rate, samples), visible=True)
