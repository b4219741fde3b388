"""Figures for a paper: one column wide, in black and white, as PDF and PNG."""

import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from kolisten.evaluation.files.text import some_of
from kolisten.report import layout
from kolisten.report.facts.records import Facts, Row
from kolisten.report.paper.latex import has_hangul
from kolisten.report.paper.tables import pairs_caption
from kolisten.report.prose.numbers import file_stem, kind_of
from kolisten.report.prose.terms import ranked_title
from kolisten.report.translation import _

COLUMN_INCHES = 3.3  # 84 mm, which fits a column of the ISCA and IEEE templates
_DPI = 300
_MOST_PAIRS = 15
_LABEL_CHARACTERS = 26
_USUAL_FONT = "DejaVu Sans"  # ships with matplotlib, and has no Hangul
_HANGUL_FONTS = ("nanumgothic", "malgun", "applegothic", "notosanskr", "applesdgothic", "notosanscjk")
_STYLE = {"font.size": 8, "text.parse_math": False, "axes.linewidth": 0.6}


@dataclass(frozen=True, slots=True)
class _Plot:
    name: str
    caption: str
    axis_title: str
    marks: Sequence[Row]  # from top to bottom
    kind: str
    spanned: Sequence[float]
    rule: float | None = None  # where a dashed line stands


def draw_figures(facts: Facts, folder: Path, warn: Callable[[str], None]) -> dict[str, str]:
    """The caption of each figure that was written, by its file's name without the ending."""
    plots, stamp = list(_plots(facts)), _("Simulated votes, not people's.") if facts.simulated else ""
    texts = "".join([stamp, *(plot.axis_title for plot in plots), *(m["label"] for plot in plots for m in plot.marks)])
    fonts: list[str] = [font_manager.findfont(_USUAL_FONT)]
    if has_hangul(texts):
        if not (hangul := hangul_font()):
            warn(
                "No figure was drawn, because the labels have Hangul and no installed font has it. Install a Korean "
                "font, such as Nanum Gothic (fonts-nanum on Debian and Ubuntu), and run the command again."
            )
            return {}
        font_manager.fontManager.addfont(hangul)
        fonts.append(hangul)
    faces = [FT2Font(path) for path in fonts]
    if missing := sorted({c for c in texts if c.isprintable() and not any(f.get_char_index(ord(c)) for f in faces)}):
        warn(f"The figures' fonts lack these characters, which appear as boxes: {some_of(missing)}.")
    # matplotlib can embed only a TrueType font as Type 42.
    if not (true_type := all(map(_is_true_type, fonts))):
        warn(
            f"The PDF figures hold {faces[-1].family_name} as a Type 3 font, which some publishers refuse. "
            "Install a Korean TrueType font, such as Nanum Gothic, or use the PNG files."
        )
    families = [face.family_name for face in faces]
    style: dict[Any, Any] = {**_STYLE, "font.family": families, "pdf.fonttype": 42 if true_type else 3}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for plot in plots:
            figure = _drawn(plot, stamp)
            figure.savefig(folder / f"{plot.name}.pdf", metadata={"CreationDate": None})
            figure.savefig(folder / f"{plot.name}.png", dpi=_DPI)
    return {plot.name: plot.caption for plot in plots}


def hangul_font() -> str | None:
    """The path of an installed font that has Hangul. matplotlib's own list misses fonts that came after it was made."""

    def preference(path: str) -> tuple[bool, int, bool, int, str]:
        name = re.sub("[^a-z]", "", Path(path).stem.lower())
        known = next((place for place, start in enumerate(_HANGUL_FONTS) if name.startswith(start)), len(_HANGUL_FONTS))
        return not _is_true_type(path), known, "bold" in name, len(name), path

    for path in sorted(font_manager.findSystemFonts(), key=preference):
        try:
            face = FT2Font(path)
        except (OSError, RuntimeError):  # not every file in a font folder is a font
            continue
        if face.get_char_index(ord("한")):
            return path
    return None


def _is_true_type(path: str) -> bool:
    return path.lower().endswith(".ttf")


def _wrapped(label: str) -> str:
    """A pair that does not fit on one line breaks between its two systems."""
    parts = label.replace(" − ", "\n− ", 1).split("\n") if len(label) > _LABEL_CHARACTERS else [label]
    return "\n".join(textwrap.fill(part, _LABEL_CHARACTERS, max_lines=2, placeholder="…") for part in parts)


def _plots(facts: Facts) -> Iterator[_Plot]:
    design = facts.design
    for number, measure in enumerate(design.measures):
        title, kind, stem = ranked_title(measure, design), kind_of(measure), file_stem(measure, number)
        caption = _("{measure} of each system, with 95% confidence intervals.", measure=title)
        marks, span = layout.marks(facts, measure), layout.span_of(design, measure)
        if marks:
            yield _Plot(f"systems-{stem}", caption, title, marks, kind, span, 0 if design.relative else None)

        pairs, caption = layout.ranked_pairs(facts, measure), pairs_caption(facts, measure)
        pairs = [pair for pair in pairs if pair["adjacent"] or len(pairs) <= _MOST_PAIRS]
        if design.is_choice:
            marks = layout.difference_marks(pairs, ("preference", "preference_low", "preference_high"))
            plot = _Plot(f"pairs-{stem}", caption, _("Preference for A (A − B)"), marks, "percent", [0, 1], 0.5)
        else:
            kind = kind_of(measure, difference=True)
            title = _("Difference, points") if kind == "points" else _("Difference")
            plot = _Plot(f"pairs-{stem}", caption, title, layout.difference_marks(pairs), kind, [0], 0)
        if plot.marks:
            yield plot


def _drawn(plot: _Plot, stamp: str) -> Figure:
    labels = [_wrapped(mark["label"]) for mark in plot.marks]
    line_inches = 0.06 + 0.13 * max(label.count("\n") + 1 for label in labels)
    figure = Figure((COLUMN_INCHES, 0.55 + 0.15 * bool(stamp) + line_inches * len(labels)), layout="constrained")
    axes = figure.add_subplot()
    for place, mark in enumerate(plot.marks):
        if mark["value_low"] is not None:
            axes.plot(
                [mark["value_low"], mark["value_high"]], [place, place], "k-|", linewidth=1, markersize=4, clip_on=False
            )
        # A hollow square tells a reference or an anchor from a contender without colour.
        shape, fill = ("s", "white") if mark["anchor"] else ("o", "black")
        axes.plot(mark["value"], place, shape, color="black", markerfacecolor=fill, markersize=4, clip_on=False)
    if plot.rule is not None:
        axes.axvline(plot.rule, color="black", linestyle="--", linewidth=0.7)
    axis = layout.axis_for(plot.marks, plot.spanned)
    axes.set_xticks(axis.ticks, [axis.label(tick, plot.kind) for tick in axis.ticks])
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlim=(axis.ticks[0], axis.ticks[-1]), ylim=(len(labels) - 0.5, -0.5), xlabel=plot.axis_title)
    axes.grid(axis="x", color="0.85", linewidth=0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    if stamp:
        figure.suptitle(stamp, fontsize="small")
    return figure
