"""An SGF game tree. Values stay as the file escaped them, so properties that we do not know are written back intact."""

import re
from collections.abc import Iterator

_ESCAPE = re.compile(r"\\(?:\n|(.))")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Node:
    __slots__ = ("children", "properties")

    def __init__(self, properties: dict[str, list[str]] | None = None) -> None:
        self.properties = properties or {}
        self.children: list[Node] = []

    def add_child(self, properties: dict[str, list[str]] | None = None) -> "Node":
        self.children.append(Node(properties))
        return self.children[-1]

    def main_line(self) -> Iterator["Node"]:
        """Yield this node and those after it, taking the first branch at every fork."""
        node = self
        yield node
        while node.children:
            node = node.children[0]
            yield node

    def text(self, name: str) -> str:
        """Return a property as plain text, or "". The values of a repeated property get a line each."""
        return "\n".join(map(unescape, self.properties.get(name, ())))

    def set_text(self, name: str, text: str) -> None:
        """Set a property to plain text, or remove it if the text is empty."""
        if text:
            self.properties[name] = [escape(text)]
        else:
            self.properties.pop(name, None)


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("]", "\\]")


def unescape(value: str) -> str:
    return _ESCAPE.sub(r"\1", value) if "\\" in value else value


def printable(text: str) -> str:
    """Replace the characters that a terminal would obey instead of showing."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str, length: int = 200) -> str:
    """Make a stranger's text fit to show in a line of ours."""
    line = printable(" ".join(text[: 4 * length].split()))
    return line if len(line) <= length else line[: length - 3] + "..."
