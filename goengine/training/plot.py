"""A run's progress, as a picture."""

import io
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

# Beside the loss goes the first of these panels that the method measures.
_PANELS = {
    "Elo over the first network": ("elo",),
    "Squared error on unseen games": ("value_error", "rollout_error"),
    "Share of moves predicted": ("matches_teacher", "matches_record", "rollout_matches", "tree_matches"),
}


def plot(metrics: Sequence[Mapping[str, float]]) -> bytes:
    """Return a PNG file."""
    second = next(panel for panel in _PANELS.items() if metrics[0].keys() & set(panel[1]))
    figure = Figure((10, 4))
    minutes = [line["seconds"] / 60 for line in metrics]
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.13, top=0.9)
    for axes, (title, names) in zip(figure.subplots(1, 2), (("Loss", ("loss",)), second), strict=True):
        for name in names:
            if name in metrics[0]:
                axes.plot(minutes, [line[name] for line in metrics], ".-", label=name)
        axes.set(title=title, xlabel="minutes")
        axes.grid(alpha=0.3)
        if len(names) > 1:
            axes.legend()
    figure.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()
