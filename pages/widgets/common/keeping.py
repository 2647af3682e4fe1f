"""The former names of `uploads`, which only the voice pages still use."""

from typing import Any

from pages.widgets.common.uploads import Upload, upload_store


class shelf:
    def __init__(self, key: str, most: int = 1, namesakes: bool = False) -> None:
        self.store = upload_store(key, most, namesakes)

    def letter_box(self, *arguments: Any, **options: Any) -> None:
        self.uploads: list[Upload] = self.store.draw(*arguments, **options)

    def contents(self) -> None:
        """`draw` has shown them."""
