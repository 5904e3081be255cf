"""The two stages of the K trees' construction, with failed sites and links."""

from collections.abc import Iterable

from kring.messages.structure import KTree, Link
from kring.support.inputs import whole
from kring.support.words import listed
from kring.views import svg
from kring.views.messages.drawing import TINTS, TreeDrawing, sample
from kring.views.picture import Picture

HEIGHT = 370
TOKEN_KEY = (svg.diamond((0, 0), 8), "token")
RIGHT_KEY = (svg.triangle((0, 0), 9, 0, svg.GREY), "points to the right neighbour")
PARTS_KEY = [
    (svg.square((0, 0), 9, TINTS[0], svg.GREY, 1.2), "root"),
    (svg.circle((0, 0), 9, TINTS[0], svg.GREY, 1.2), "member"),
    TOKEN_KEY,
]
FAILURES_KEY = [
    (sample("failed")[0], "failed site"),
    (svg.cross((0, 0), 6), "failed link"),
    (sample("cut off")[0], "cut off from every token"),
]


def links_at(tree: KTree, stage: int) -> list[Link]:
    return tree.tree_links + tree.ring_links if stage == 2 else tree.tree_links


class Structure:
    """One stage, and a caption that says who is cut off. Stage 1 has no ring links to fail."""

    def __init__(
        self, tree: KTree, stage: int, sites: int | Iterable[int], links: Iterable[Link]
    ) -> None:
        self.tree, self.drawing = tree, TreeDrawing(tree, svg.WIDTH, HEIGHT)
        self.width, self.height = self.drawing.width, self.drawing.height + 30
        self.stage = whole(stage, "stage", 1, 2)
        self.links = links_at(tree, self.stage)
        self.dead, broken = tree.failures(sites, links)
        self.broken = sorted(broken.intersection(self.links))
        self.cut_off = tree.cut_off(self.dead, self.broken)

    def caption(self) -> str:
        title = "the ring joins the roots" if self.stage == 2 else "the trees alone"
        caption = f"Stage {self.stage}: {title}. N = {self.tree.n}, K = {self.tree.k}."
        failed = []
        if self.dead:
            failed.append(listed(sorted(self.dead), "site"))
        if self.broken:
            failed.append(listed((f"{a}–{b}" for a, b in self.broken), "link"))
        if not failed:
            return caption
        victims = listed(self.cut_off, "site") if self.cut_off else "nobody"
        return f"{caption} Failed: {'; '.join(failed)}. Cut off: {victims}."

    def body(self) -> str:
        drawing, tree = self.drawing, self.tree
        useless = [link for link in self.links if link in self.broken or self.dead & set(link)]
        looks = dict.fromkeys(self.cut_off, "cut off") | dict.fromkeys(self.dead, "failed")
        key = PARTS_KEY + FAILURES_KEY if self.dead or self.broken else PARTS_KEY
        pointing = []
        if self.stage == 2 and tree.k > 2:
            key = [*key, RIGHT_KEY]
            pointing = [r for r in tree.roots if tuple(sorted((r, tree.right(r)))) not in useless]
        parts = [
            drawing.links([link for link in self.links if link not in useless]),
            drawing.arrowheads(pointing),
            svg.lines(drawing.ends(useless), svg.PALE, 1.5, dashed=True),
            *(drawing.site(site, looks.get(site, "")) for site in tree.sites),
            *(drawing.tokens(root, 1) for root in tree.roots if root not in self.dead),
            *(svg.cross(drawing.middle(*link), drawing.r * 0.35) for link in self.broken),
            svg.legend((16, drawing.height + 12), key),
        ]
        return "".join(parts)


def tree_picture(
    tree: KTree, stage: int = 2, sites: int | Iterable[int] = (), links: Iterable[Link] = ()
) -> Picture:
    structure = Structure(tree, stage, sites, links)
    return Picture(structure.width, structure.height, structure.body(), structure.caption())
