"""Brings a table of sentences together with the clips that a study already has."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from kolisten.evaluation.building.sentences import SentenceTable
from kolisten.evaluation.files.ids import IdIndex
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.study.entries import ClipEntry, SentenceEntry
from kolisten.evaluation.study.manifest_file import Manifest, text_id


@dataclass
class Revision:
    sentences: dict[int, SentenceEntry] = field(default_factory=dict)  # by row, under the ids that the study has
    clips: list[ClipEntry] = field(default_factory=list)  # the kept ones, as the table now describes them
    corrected: set[str] = field(default_factory=set)  # the ids whose text was corrected
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def revise(
    table: SentenceTable, manifest: Manifest, kept: Collection[ClipEntry], to_correct: Iterable[str]
) -> Revision:
    revision = Revision()
    texts = {clip.sentence: clip.text for clip in kept}
    known = IdIndex((sentence, sentence) for sentence in texts)
    correctable = set()
    for typed in to_correct:
        correctable.update(found := known.get(typed))
        if not found:
            revision.problems.append(f"`correct={[typed]!r}`: the study has no sentence with this id.")

    ids = {clip.text: clip.sentence for clip in manifest.clips.values()}
    repeats = Counter(entry.text for entry in table.rows.values())
    for row, entry in table.rows.items():
        sentence = entry.sentence
        if repeats[entry.text] == 1 and texts.get(sentence) != entry.text:
            sentence = ids.get(entry.text, sentence)  # votes know a sentence by the id that it first had
        if texts.get(sentence, entry.text) == entry.text:
            pass
        elif sentence in correctable:
            revision.corrected.add(sentence)
            revision.notes.append(f'Sentence {sentence} was corrected from "{texts[sentence]}" to "{entry.text}".')
        elif "id" in table.columns:
            revision.problems.append(
                f'{table.where(row)}: the clips of sentence {sentence} say "{texts[sentence]}". If that was a typo and '
                f"they say the new text, build with `correct={[sentence]!r}`. Otherwise give the new text a new id, "
                "or delete those clips to have them made again."
            )
            continue
        else:
            sentence = text_id(entry.text)
        revision.sentences[row] = entry.model_copy(update={"sentence": sentence})

    by_id = {entry.sentence: entry for entry in revision.sentences.values()}
    if len(by_id) < len(revision.sentences):
        revision.problems.append(f"{table.path}: a new sentence has an id that the study gave to another.")
    if absent := [sentence for sentence in texts if sentence not in by_id]:
        revision.notes.append(f"Kept in the study, though not in the table: sentences {some_of(absent)}.")
    if unchanged := sorted(correctable - revision.corrected):
        revision.notes.append(
            f"Not corrected, because the table has no new text under their ids: {some_of(unchanged)}."
        )
    _describe(revision, by_id, table.columns - {"id"}, kept)
    return revision


def _describe(
    revision: Revision, by_id: dict[str, SentenceEntry], columns: Collection[str], kept: Iterable[ClipEntry]
) -> None:
    """Kept clips take what the table has columns for, and the table's sentences take the rest from the study."""
    for clip in kept:
        update = {name: getattr(by_id[clip.sentence], name) for name in columns} if clip.sentence in by_id else {}
        if clip.sentence in revision.corrected and not clip.source_sha256:
            update["given"] = clip.given or clip.text  # an engine was asked to say the old text
        revision.clips.append(clip.model_copy(update=update))
    rest = set(SentenceEntry.model_fields) - set(columns)
    known = {clip.sentence: {name: getattr(clip, name) for name in rest} for clip in revision.clips}
    revision.sentences = {row: e.model_copy(update=known.get(e.sentence)) for row, e in revision.sentences.items()}
