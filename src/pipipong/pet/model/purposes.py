"""Judges the sentence in which a package says why it wants a capability (PPAS §12.3)."""

import unicodedata

# What is said by a sentence that names neither an event nor an action.
_EMPTY_WORDS = frozenset(
    """a about all also an and app application are as at be best better by can complete correctly correct core
    deliver enable enhance enhanced enhancing enjoyable ensure essential experience experiences feature features for
    full fully fun function functionality functions general give good great help helps i improve improved improvement
    improves improving in is it its make makes more necessary need needed needs normal normally of offer on only
    operate operation optimise optimize order our overall package performance permission personalise personalize pet
    possible product proper properly provide provides providing purpose purposes quality reasons require required
    requires rich richer run service services so that the this to usability use used user users various we will with
    work works you your""".split()  # noqa: SIM905 - a list would take a line for each
)
_EMPTY_PHRASES = """为了 為了 以便 用于 用於 用来 改善 改进 提升 提高 优化 優化 增强 提供 实现 保证 确保 获得 带来
    完整 全部 所有 更好 更佳 良好 最佳 丰富 个性化 正常 运行 工作 使用 用户 用戶 体验 體驗 功能 服务
    产品 质量 性能 需要 必需 必须 权限 宠物 应用 我们 为 给 让 的 地 和 与 及 并 您 你 本 此 该"""


def essence(purpose: str) -> str:
    """Two purposes with the same essence differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", purpose).casefold()))


def is_vague(purpose: str) -> bool:
    """True when hardly anything is left without the stock phrases. It knows those of English and Chinese."""
    rest = unicodedata.normalize("NFKC", purpose).casefold()
    # No regular expressions: compiling them would hold up the pet's first frame.
    for phrase in _EMPTY_PHRASES.split():
        rest = rest.replace(phrase, " ")
    han = [character for character in rest if "\u3400" <= character <= "\u9fff"]
    letters = "".join(character if character.isalnum() and character not in han else " " for character in rest)
    # Other scripts without spaces make one long word.
    weights = (1 if word.isascii() else max(1, len(word) // 4) for word in letters.split() if word not in _EMPTY_WORDS)
    return sum(weights) + len(han) / 2 < 2
