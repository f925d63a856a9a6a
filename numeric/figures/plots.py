"""The five figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from numeric.figures.canvas import BLUE, INK, ORANGE, PALE, figure
from proofs.language.parser import parse_expression
from proofs.language.syntax import Name
from proofs.writeup.document import Figure, Inline, Rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Sheet

    from numeric.confirm.results import Confirmation
    from numeric.perceptron.run import PerceptronRun
    from numeric.svm.fit import Fit
    from numeric.svm.folds import LeaveOneOut
    from numeric.vc.rules import KernelRule

SMALLEST_GAP = 1e-16
_PANEL = np.array([0.11, 0.3])


def _axes(sheet: Sheet, right: float = 0.66) -> Axes:
    """Axes that leave room for their labels, and for a legend on the right."""
    bottom = 0.42 / sheet.get_figheight()
    return sheet.add_axes((0.1, bottom, right - 0.1, 0.97 - bottom))


def _legend(axes: Axes) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1.03, 0.5))


def perceptron_figure(run: PerceptronRun, seed: int) -> Figure:
    """The lower and the upper bound on the length of the weights, which cross at the mistake bound."""
    separator, bound = run.unit_separator, run.bound
    if separator is None or bound is None:
        raise ValueError("the classes of this run are not separated")

    def paint(sheet: Sheet) -> None:
        axes, steps = _axes(sheet), np.linspace(0, 1.15 * bound, 200)
        upper = np.sqrt(steps * (run.radius**2 + 1))
        lower = steps * separator.delta / np.hypot(separator.b, 1)
        lengths = [0, *run.lengths]
        axes.fill_between(steps, lower, upper, where=list(lower <= upper), color=PALE, alpha=0.6, linewidth=0)
        axes.plot(steps, upper, "--", color=BLUE, label=r"upper bound $\sqrt{m(R^2+1)}$")
        axes.plot(lengths, color=INK, label=r"length of $(\beta,\ \beta_0)$ in the run")
        axes.plot(steps, lower, "-.", color=ORANGE, label=r"lower bound $m\delta/\sqrt{b^2+1}$")
        axes.plot(len(lengths) - 1, lengths[-1], "o", color=INK, label="last update")
        axes.axvline(bound, color=INK, linestyle=":", linewidth=0.8, label="mistake bound")
        axes.set(xlabel="updates $m$", ylabel="length", xlim=(0, steps[-1]), ylim=(0, None))
        _legend(axes)

    count, width = run.table.points.shape
    caption = (
        f"The two bounds close in on the weights, and meet at the mistake bound. On {count} points in {width} "
        f"dimensions (seed {seed}) the perceptron stops after {run.updates} updates, where the bound is {bound}."
    )
    return figure("perceptron", caption, 1.9, paint)


def margin_figure(fit: Fit, seed: int) -> Figure:
    """A linear rule in the plane, with its margin and each kind of point."""

    def paint(sheet: Sheet) -> None:
        axes = _axes(sheet)
        low, high = fit.points.min(axis=0) - 0.3, fit.points.max(axis=0) + 0.3
        across, up = np.meshgrid(*np.linspace(low, high, 2).T)
        scores = fit.beta[0] * across + fit.beta[1] * up + fit.beta0
        axes.contourf(across, up, scores, levels=[-1, 1], colors=[PALE], alpha=0.6)
        axes.contour(across, up, scores, levels=[-1, 0, 1], colors=INK, linewidths=0.8, linestyles=["--", "-", "--"])
        kinds = (
            (fit.alpha == 0, r"$\alpha_i = 0$: not a support vector", "white", 3.5),
            ((fit.alpha > 0) & (fit.alpha < 1), r"$0 < \alpha_i < 1$: on the margin", INK, 7),
            (fit.alpha == 1, r"$\alpha_i = 1$: at the bound", "#e0a060", 5.5),
        )
        for chosen, name, colour, size in kinds:
            for label, marker in ((1, "o"), (-1, "^")):
                points, shown = fit.points[chosen & (fit.labels == label)], name if label == 1 else None
                axes.plot(*points.T, marker, mfc=colour, mec=INK, ms=size, mew=0.6, label=shown)
        axes.set(xlabel="first feature", ylabel="second feature")
        _legend(axes)

    caption = (
        "The margin at ",
        Name("lambda"),
        " = ",
        Rounded(float(fit.penalty)),
        f" on {len(fit.labels)} points (seed {seed}); circles have the label 1 and triangles −1. Of the "
        f"{fit.support_vectors} support vectors, {fit.free} lie on the margin.",
    )
    return figure("margin", caption, 2.2, paint)


def leave_one_out_figure(sweep: Sequence[tuple[Fit, LeaveOneOut]], source: tuple[Inline, ...]) -> Figure:
    """Leave-one-out errors and their bound, over the penalties of a sweep."""

    def paint(sheet: Sheet) -> None:
        axes, penalties = _axes(sheet), [float(fit.penalty) for fit, _ in sweep]
        axes.plot(
            penalties, [folds.bound for _, folds in sweep], "s--", color=BLUE, mfc="white", label="support vectors"
        )
        axes.plot(penalties, [folds.errors for _, folds in sweep], "o-", color=INK, label="leave-one-out errors")
        axes.set(xscale="log", xlabel=r"penalty $\lambda$", ylabel="points", ylim=(0, None))
        axes.minorticks_off()
        _legend(axes)

    return figure(
        "leave-one-out", ("Leave-one-out errors and the number of support vectors, on ", *source, "."), 1.7, paint
    )


def shattering_figure(polynomial: Sequence[KernelRule], degree: int, radial: Sequence[KernelRule]) -> Figure:
    """One panel for each labelling of two sets in the plane, shaded where the rule says 1."""
    rows = [*(polynomial[start : start + 8] for start in range(0, len(polynomial), 8)), radial]

    def paint(sheet: Sheet) -> None:
        from matplotlib.collections import PolyCollection

        # The panels share one pair of axes and one set of points, since making each takes longer than filling it.
        axes = sheet.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
        axes.set_axis_off()
        frames, points, colours = [], [], list[str]()
        for row, rules in enumerate(rows):
            for column, rule in enumerate(rules):
                corner = np.array([0.05 + column * 0.119, 1 - (row + 1) * 0.318 - (0.04 if rules is radial else 0)])
                frames.append(corner + _PANEL * [(0, 0), (1, 0), (1, 1), (0, 1)])
                points.append(_shaded(axes, rule, corner))
                colours += (INK if label > 0 else "white" for label in rule.labels)
        across, up = np.concatenate(points).T
        axes.scatter(across, up, s=16, c=colours, edgecolors=INK, linewidths=0.7)
        axes.add_collection(PolyCollection(frames, facecolors="none", edgecolors="black", linewidths=0.6))
        sheet.text(0.025, 0.67, "polynomial", rotation=90, ha="center", va="center")
        sheet.text(0.025, 0.155, "RBF", rotation=90, ha="center", va="center")

    caption: tuple[Inline, ...] = (
        f"Every labelling of {len(polynomial[0].labels)} points under the kernel ",
        parse_expression(f"(u'v)^{degree}"),
        f", and of {len(radial[0].labels)} points under the RBF kernel. Filled points have the label 1, and the "
        "shading is where the rule says 1.",
    )
    return figure("shattering", caption, 2.25, paint)


def _shaded(axes: Axes, rule: KernelRule, corner: NDArray[np.float64]) -> NDArray[np.float64]:
    """Shade the rule's panel, and return the places of its points."""
    points = np.array(rule.centres, dtype=float)
    middle, reach = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max() / 2 + 0.7
    grid = np.stack(np.meshgrid(*np.linspace(middle - reach, middle + reach, 48).T), axis=-1)
    scores = rule.scores(grid)
    drawn, marked = (corner + (each - middle + reach) / (2 * reach) * _PANEL for each in (grid, points))
    axes.contourf(drawn[..., 0], drawn[..., 1], scores, levels=[0, np.abs(scores).max() + 1], colors=["#c4cfdf"])
    return np.asarray(marked)


def gap_figure(confirmation: Confirmation) -> Figure:
    """The relative duality gap of each random trial that has one."""
    gaps = {number: trial.gap for number, trial in enumerate(confirmation.trials, 1) if trial.gap is not None}
    what = "The gap from the bound to the best point found" if confirmation.bound_only else "The duality gap"
    floor = (" A gap below ", Rounded(SMALLEST_GAP), " is drawn at that height.")
    caption = (
        f"{what} in each trial with a finite optimum (seed {confirmation.seed}).",
        *(floor if min(gaps.values()) < SMALLEST_GAP else ()),
    )
    return figure("gaps", caption, 1.35, partial(_paint_gaps, gaps))


def _paint_gaps(gaps: Mapping[int, float], sheet: Sheet) -> None:
    from matplotlib.ticker import MaxNLocator

    axes, heights = _axes(sheet, 0.97), np.maximum(list(gaps.values()), SMALLEST_GAP)
    axes.vlines(list(gaps), SMALLEST_GAP / 10, heights, color="#999999", linewidth=0.6)
    axes.plot(list(gaps), heights, "o", color=INK, ms=3.5)
    top = max(1e-4, 10 * heights.max())
    axes.set(yscale="log", xlabel="trial", ylabel="relative gap", ylim=(SMALLEST_GAP / 10, top))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.minorticks_off()
