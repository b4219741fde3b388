"""The rules of the test. They know neither Gradio nor where votes are kept."""
