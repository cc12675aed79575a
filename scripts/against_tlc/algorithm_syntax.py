"""Prints PlusCal statements and bodies, with braces or with `begin` and `end`."""

from dataclasses import dataclass, field


@dataclass
class Statement:
    # `if`, `while`, `either` or `with`. Empty for a statement that holds no others.
    keyword: str
    text: str
    blocks: list[list["Statement"]] = field(default_factory=list)
    # With its colon and its modifier.
    label: str = ""


def hang(start: str, text: str) -> str:
    """Joins the two so that the lines of a bullet list stay aligned."""
    margin = len(start.rpartition("\n")[2])
    return start + text.replace("\n", "\n" + " " * margin)


@dataclass(frozen=True)
class Syntax:
    has_braces: bool

    def block(self, statements: list[Statement]) -> str:
        lines = [hang(f"{it.label} " if it.label else "", self.statement(it)) for it in statements]
        return hang("  ", "\n".join(lines))

    def statement(self, statement: Statement) -> str:
        keyword, text = statement.keyword, statement.text
        if not keyword:
            return f"{text};"
        blocks = [self.block(block) for block in statement.blocks]
        between = "or" if keyword == "either" else "else"
        if self.has_braces:
            head = hang(f"{keyword} (", text) + ")" if text else keyword
            return f"{head} {{\n" + f"\n}} {between} {{\n".join(blocks) + "\n};"
        opening = {"if": " then", "either": ""}.get(keyword, " do")
        head = hang(f"{keyword} ", text) + opening
        return f"{head}\n" + f"\n{between}\n".join(blocks) + f"\nend {keyword};"

    def unit(self, keyword: str, head: str, statements: list[Statement]) -> str:
        """A macro, a procedure or a process. With no keyword, an algorithm's only body."""
        body = self.block(statements)
        if self.has_braces:
            return f"{head}\n{{\n{body}\n}}"
        return f"{head}\nbegin\n{body}" + (f"\nend {keyword};" if keyword else "")

    def process(self, binding: str) -> str:
        return f"process ({binding})" if self.has_braces else f"process {binding}"

    def definitions(self, text: str) -> str:
        return f"define {{\n{text}\n}}" if self.has_braces else f"define\n{text}\nend define;"

    def algorithm(self, head: str, parts: list[str]) -> str:
        text = "\n".join(parts)
        return f"{head} {{\n{text}\n}}" if self.has_braces else f"{head}\n{text}\nend algorithm"
