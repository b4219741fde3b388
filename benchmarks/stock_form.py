"""The yardstick: a listening test made of Gradio's stock parts, with its default queue.

It scores nothing and does not wait for the disk. Usage: stock_form.py CLIP_FOLDER, with GRADIO_SERVER_PORT set.
"""

import itertools
import json
import sys
from pathlib import Path

import gradio as gr

clips = itertools.cycle(sorted(str(path) for path in Path(sys.argv[1]).rglob("*.flac")))


def deal() -> tuple[str, str]:
    clip = next(clips)
    return clip, clip


def vote(heard: str, score: int, clip: str) -> tuple[str, str, str]:
    with Path("votes.jsonl").open("a", encoding="utf-8") as votes:
        print(json.dumps({"clip": clip, "heard": heard, "score": score}), file=votes)
    return *deal(), ""


with gr.Blocks(analytics_enabled=False) as form:
    player = gr.Audio(type="filepath", interactive=False)
    heard, score, current = gr.Textbox(), gr.Slider(0, 10, step=1), gr.State()
    form.load(deal, None, [player, current])
    gr.Button(elem_id="submit").click(vote, [heard, score, current], [player, current, heard])

_, address, _ = form.launch(
    allowed_paths=[sys.argv[1]], prevent_thread_lock=True, theme=gr.themes.Base(font=["system-ui"], font_mono=["mono"])
)
print("Listeners:", address, flush=True)
form.block_thread()
