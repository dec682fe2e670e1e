"""A run's claims: their answers, and the clusters of how their graphs evolve."""

from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from latentgraph.analysis.measures.catalogue import MEASURES
from latentgraph.analysis.report.metrics import ANSWERS, CLASSES
from latentgraph.analysis.report.report import Report
from latentgraph.figures.drawing.style import LARGE, Width, canvas, inches
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.run.by_layer import legend, series, unit_axis, whole_ticks
from latentgraph.figures.run.reports import has

MOST_VECTOR_POINTS = 2000


def confusion(report: Report, *, width: Width = "two", theme: str = "light") -> Figure:
    """The paper's Appendix D. Shares and shades are of each gold label's claims."""
    counts = report.confusion.pivot(index="gold", columns="answer", values="claims")
    counts = counts.loc[list(CLASSES), list(ANSWERS)]
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    with canvas(width, 2.0, theme) as figure:
        ax = figure.subplots()
        look = figure.theme
        shades = LinearSegmentedColormap.from_list("shares", [look.panel, look.colours[0]])
        ax.imshow(shares, vmin=0, vmax=1, cmap=shades, interpolation="none")
        for row, gold in enumerate(CLASSES):
            for column, answer in enumerate(ANSWERS):
                share = shares.loc[gold, answer]
                text = f"{counts.loc[gold, answer]:,}\n{share:.0%}"
                colour = look.paper if share > 0.7 else look.ink
                ax.text(column, row, text, ha="center", va="center", color=colour, size=LARGE)
        ax.set_xticks(range(len(ANSWERS)), ANSWERS)
        ax.set_yticks(range(len(CLASSES)), CLASSES)
        ax.set(xlabel="Answer", ylabel="Gold label")
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
    return figure


def claim_map(report: Report, *, width: Width = "two", theme: str = "light") -> Figure:
    claims = report.claims
    many = len(claims) > MOST_VECTOR_POINTS
    size = min(16, max(2, 4000 / len(claims)))
    with canvas(width, min(inches(width), 3.4), theme) as figure:
        ax = figure.subplots()
        for cluster, rows in claims.groupby("cluster"):
            look = series(figure.theme, cluster, linestyle="-")
            ax.scatter(rows.x, rows.y, size, alpha=0.7, linewidths=0, rasterized=many, **look)
            ax.scatter([], [], 16, label=_label(cluster, len(rows)), linewidths=0, **look)
        typical = claims[claims["typical"]]
        ink = figure.theme.ink
        ax.scatter(typical.x, typical.y, 55, "none", edgecolors=ink, lw=0.6, label="Typical")
        ax.set(xlabel="First principal component", ylabel="Second principal component")
        ax.set_aspect("equal", "datalim")
        legend(figure, ax, narrow=2, wide=4)
    return figure


def claim_curves(report: Report, *, width: Width = "two", theme: str = "light") -> Figure:
    names = report.cluster_curves.dropna(axis=1, how="all").columns.drop(["cluster", "layer"])
    sizes = report.claim_clusters.set_index("cluster")["claims"]
    shape = (2, 2) if len(names) == 4 else (1, len(names))
    with canvas(width, 0.7 + 1.3 * shape[0], theme) as figure:
        axes = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
        for ax, name in zip(axes.flat, names, strict=True):
            for cluster, rows in report.cluster_curves.groupby("cluster"):
                look = series(figure.theme, cluster, markersize=2, linewidth=0.9)
                ax.plot(rows["layer"], rows[name], label=_label(cluster, sizes[cluster]), **look)
            spelt_out = name == "similarity" and inches(width) > 4
            ax.set_title(MEASURES[name].meaning if spelt_out else MEASURES[name].label)
            unit_axis(ax)
            whole_ticks(ax)
        for ax in axes[-1]:
            ax.set_xlabel("Layer")
        legend(figure, axes[0, 0], narrow=2, wide=4)
    return figure


def _label(cluster: int, claims: int) -> str:
    return f"Cluster {cluster} (n = {claims:,})"


CONFUSION = Exhibit(
    "Confusion matrix",
    "Answers against gold labels, as claims and as a share of each row. An invalid answer has "
    "no label.",
    confusion,
    applies=has("confusion", "claims"),
    needs="answers with gold labels",
    section="Verdicts",
)
CLAIM_MAP = Exhibit(
    "Map of claims",
    "Claims that lie close together have graphs that evolve alike. Rings mark the claims "
    "nearest to each cluster's centre.",
    claim_map,
    applies=has("claims", "x"),
    needs="claims whose readings differ",
    section="Claims",
)
CLAIM_CURVES = Exhibit(
    "Clusters of claims by layer",
    "The measures by which claims are clustered, as each cluster's mean.",
    claim_curves,
    applies=has("claims", "x"),
    needs="claims whose readings differ",
    section="Claims",
)
