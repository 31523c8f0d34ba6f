"""Large things, such as networks, that travel to each place once however many jobs name them."""

import io
import pickle
import uuid
import weakref
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

Content = TypeVar("Content", covariant=True)


class Parcel(Generic[Content]):
    """A place keeps its copy for as long as the sender keeps the parcel. Every job there sees the same copy."""

    def __init__(self, content: Content, key: str | None = None) -> None:
        self.content, self.key = content, key or uuid.uuid4().hex


class Shipment(NamedTuple):
    expired: list[str]  # the keys of parcels that the sender has let go
    parcels: dict[str, bytes]  # those that the place does not have yet; each comes after those that it holds
    message: bytes


class Forgotten(Exception):
    """A place lacks a parcel that it was sent, so it must have been restarted."""


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, send: Callable[[Parcel[Any]], None]) -> None:
        super().__init__(file)
        self._send = send

    def persistent_id(self, item: object) -> str | None:
        if not isinstance(item, Parcel):
            return None
        self._send(item)
        return item.key


class _Unpacker(pickle.Unpickler):
    def __init__(self, content: bytes, parcels: dict[str, Parcel[Any]]) -> None:
        super().__init__(io.BytesIO(content))
        self._parcels = parcels

    def persistent_load(self, key: str) -> Parcel[Any]:
        if key not in self._parcels:
            raise Forgotten
        return self._parcels[key]


class Courier:
    """The sender's side of one place."""

    def __init__(self) -> None:
        self._delivered: dict[str, weakref.ref[Parcel[Any]]] = {}

    def pack(self, message: object) -> Shipment:
        expired = [key for key, parcel in self._delivered.items() if parcel() is None]
        for key in expired:
            del self._delivered[key]
        parcels: dict[str, bytes] = {}
        return Shipment(expired, parcels, self._dump(message, parcels))

    def _dump(self, value: object, parcels: dict[str, bytes]) -> bytes:
        def send(parcel: Parcel[Any]) -> None:
            if parcel.key not in self._delivered:
                parcels[parcel.key] = self._dump(parcel.content, parcels)
                self._delivered[parcel.key] = weakref.ref(parcel)

        _Packer(buffer := io.BytesIO(), send).dump(value)
        return buffer.getvalue()


class Depot:
    """The place's side."""

    def __init__(self) -> None:
        self._parcels: dict[str, Parcel[Any]] = {}

    def unpack(self, shipment: Shipment) -> Any:
        for key in shipment.expired:
            self._parcels.pop(key, None)
        for key, content in shipment.parcels.items():
            self._parcels[key] = Parcel(_Unpacker(content, self._parcels).load(), key)
        return _Unpacker(shipment.message, self._parcels).load()
