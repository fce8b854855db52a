"""The public graphs: where each one lives and how to recognise it."""

from dataclasses import dataclass

DEMO = "demo"
PAPER = ("cora-ml", "citeseer-full", "chameleon", "squirrel", "roman-empire")

_GITHUB = "https://raw.githubusercontent.com/"
_YANDEX = (
    f"{_GITHUB}yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/"
)
_CUAI = f"{_GITHUB}CUAI/Non-Homophily-Large-Scale/82f8f05c5c3ec16bd5b505cc7ad62ab5e09051e6/data/"
_DRIVE = "https://drive.usercontent.google.com/download?confirm=t&id="


@dataclass(frozen=True)
class Entry:
    file: str
    """Its name in a mirror."""
    url: str
    """An address that ends in a slash is the folder that holds `file`."""
    counts: tuple[int, int | None, int | None, int]
    """Nodes, edges (as the file lists them, or once each), features and classes, where known."""
    checksums: tuple[str, ...] = ()
    """Any one must match: `sha256:…`, or `git:…` for a git blob id."""
    directed: bool = False
    metric: str = "accuracy"
    binarise: bool = False

    @property
    def address(self) -> str:
        return self.url + self.file if self.url.endswith("/") else self.url

    @property
    def expected(self) -> dict[str, int | None]:
        return dict(zip(("nodes", "edges", "features", "classes"), self.counts, strict=True))


def canonical(name: str) -> str:
    return name.lower().replace("_", "-")


def is_reserved(name: str) -> bool:
    return canonical(name) in (DEMO, *CATALOG)


CATALOG = {
    "cora-ml": Entry(
        "cora_ml.npz",
        f"{_GITHUB}danielzuegner/gnn-meta-attack/982d900d05f19f0bd061b8d4988310bd7baa5f91/data/",
        (2_995, 8_416, 2_879, 7),
        ("sha256:ffbe4e64857dc6bf38f1877e4312559a064df84b59d0f32f938717de5d5af0fd",),
        directed=True,
        binarise=True,
    ),
    "citeseer-full": Entry(
        "citeseer_full.npz",
        f"{_GITHUB}abojchevski/graph2gauss/240248289d38c22ba28ea8e56b7d6873e291499b"
        "/data/citeseer.npz",
        (4_230, 5_358, 602, 6),
        # Upstream's file, then a copy in wide use that was saved again without its pickles.
        (
            "git:b611f48626e7f40fcc81a36b4f022979ea998b38",
            "sha256:36352430fbaea2752466564e42625e5e6e578fab57172b03c9dea1f7d2c0b72f",
        ),
        directed=True,
        binarise=True,
    ),
    "chameleon": Entry(
        "chameleon_directed.npz",
        _YANDEX,
        (2_277, 36_101, 2_325, 5),
        ("sha256:34aea6b6888063544232100d53d4aa7e87e37953ec8dd3a7092afb25bb2f0328",),
        directed=True,
    ),
    "squirrel": Entry(
        "squirrel_directed.npz",
        _YANDEX,
        (5_201, 217_073, 2_089, 5),
        ("sha256:3f0436486716cf77b651c372e54f6b4c2cc52262e7faeeab584a34b41bae2616",),
        directed=True,
    ),
    "roman-empire": Entry(
        "directed_roman_empire.npz",
        f"{_DRIVE}1atonwA1YqKMV3xWS7T04dRgfmDrsyRj8",
        (22_662, 44_363, 300, 18),
        directed=True,
    ),
    "chameleon-filtered": Entry(
        "chameleon_filtered_directed.npz",
        _YANDEX,
        (890, 13_584, 2_325, 5),
        ("sha256:5a2d40701407188f1661d37a326484b49cc15251e0dedaa7bd380873dac80f21",),
        directed=True,
    ),
    "squirrel-filtered": Entry(
        "squirrel_filtered_directed.npz",
        _YANDEX,
        (2_223, 65_718, 2_089, 5),
        ("sha256:0526e53252f0b052124f7390829c32e923d432acaf64206191a1144a07b39620",),
        directed=True,
    ),
    "texas": Entry(
        "texas.npz",
        _YANDEX,
        (183, 279, 1_703, 5),
        ("sha256:b164b99e6c3d43e4ab07488ec59bd8c815f90cbc1bd4cf425ce587d2b534d844",),
    ),
    "cornell": Entry(
        "cornell.npz",
        _YANDEX,
        (183, 277, 1_703, 5),
        ("sha256:684c54ba3daa13b0ba1f04a3d6dd1b1175c1ae9bdeb982851fd4ff96d3aac298",),
    ),
    "wisconsin": Entry(
        "wisconsin.npz",
        _YANDEX,
        (251, 450, 1_703, 5),
        ("sha256:2543c89838cfc75f737f7c4664cc1d097f8268602c20b2d1bd4f21407df9c074",),
    ),
    "actor": Entry(
        "actor.npz",
        _YANDEX,
        (7_600, 26_659, 932, 5),
        ("sha256:c350eef06b2c2a9bf8218be2b57cac6d4003d0922eb597a039e9123f75817816",),
    ),
    "roman-empire-undirected": Entry(
        "roman_empire.npz",
        _YANDEX,
        (22_662, 32_927, 300, 18),
        ("git:1f9bae5e95b28e529015269e98acb237b65d8d3b",),
    ),
    "amazon-ratings": Entry(
        "amazon_ratings.npz",
        _YANDEX,
        (24_492, 93_050, 300, 5),
        ("git:29647a8b0ff0ef856d73d683a8c3595bd5efbd38",),
    ),
    "minesweeper": Entry(
        "minesweeper.npz",
        _YANDEX,
        (10_000, 39_402, 7, 2),
        ("sha256:e664c8dacf1e8ac466c2c09ed4b237bd2c5541f47a6eae9c6092cb87f16412b3",),
        metric="auc",
    ),
    "tolokers": Entry(
        "tolokers.npz",
        _YANDEX,
        (11_758, 519_000, 10, 2),
        ("sha256:dacf3ac94cec53d03cd2adb5255c08b33dee1656c33ca8164a464bd9450a1667",),
        metric="auc",
    ),
    "questions": Entry(
        "questions.npz",
        _YANDEX,
        (48_921, 153_540, 301, 2),
        ("git:4c7cb65057dbc9771af00fdfdee64a41b3875079",),
        metric="auc",
    ),
    "penn94": Entry(
        "Penn94.mat",
        f"{_CUAI}facebook100/",
        (41_554, None, None, 2),
        ("git:10f95de35049269ee41778c4aeb8e71bc98427bb",),
    ),
    "genius": Entry(
        "genius.mat",
        _CUAI,
        (421_961, None, 12, 2),
        ("git:a2b6744d8833ec15ab5c95cad77fc08ab815a8ff",),
        metric="auc",
    ),
    "deezer-europe": Entry(
        "deezer-europe.mat",
        _CUAI,
        (28_281, None, 31_241, 2),
        ("git:f44fbc8eb026d94c2b666d0d7758e2ac23355cf6",),
    ),
    "arxiv-year": Entry(
        "arxiv.zip",
        "http://snap.stanford.edu/ogb/data/nodeproppred/",
        (169_343, None, 128, 5),
        directed=True,
    ),
    "snap-patents": Entry(
        "snap_patents.mat",
        f"{_DRIVE}1ldh23TSY1PwXia6dU0MYcpyEgX-w3Hia",
        (2_923_922, None, 269, 5),
        directed=True,
    ),
    "yelp-chi": Entry(
        "YelpChi.mat",
        f"{_DRIVE}1fAXtTVQS4CfEk4asqrFw9EPmlUPGbGtJ",
        (45_954, None, 32, 2),
        metric="auc",
    ),
    "pokec": Entry(
        "pokec.mat",
        f"{_DRIVE}1dNs5E7BrWJbgcHeQ_zuy5Ozp2tRCWG0y",
        (1_632_803, None, 65, 2),
    ),
}
