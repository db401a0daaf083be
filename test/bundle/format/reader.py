"""Reads the kept bundle and a new one, as docs/bundle-format.md describes them."""

import io
import os
import struct


def checksum(data):
    value = 0x6C62272E07BB014262B821756295C58D
    for byte in data:
        value = (value ^ byte) * (2**88 + 0x13B) % 2**128
    return value.to_bytes(16, "little")


class Reader(io.BytesIO):
    def number(self):
        bits = shift = 0
        while True:
            byte = self.read(1)[0]
            bits, shift = bits | (byte & 127) << shift, shift + 7
            if byte < 128:
                return ~(bits >> 1) if bits & 1 else bits >> 1

    def bytes(self):
        return self.read(self.number())

    def text(self):
        text = self.bytes()
        assert text[-1] == 0
        return text[:-1].decode()

    def list(self, item):
        return [item() for _ in range(self.number())]

    def part(self, whole):
        part = Reader(self.bytes())
        result = whole(part)
        assert not part.read()
        return result

    def type(self):
        form = self.number()
        if form in (2, 3):
            return self.number(), self.number(), self.type()
        if form == 4:
            return (
                self.text(),
                self.number(),
                self.list(lambda: (self.text(), self.number(), self.type())),
            )
        return self.text() if form else None

    def essence(self):
        return (
            self.text(),
            self.number(),
            self.list(self.text),
            self.list(self.text),
            self.list(self.type),
        )

    def recipe(self):
        start = self.text(), self.list(self.text), self.part(Reader.essence)
        return *start, self.list(lambda: (self.number(), self.text(), self.bytes()))

    def argument(self):
        kind, element = self.number(), self.type()
        if kind == 1:
            place, sizes = [self.number() for _ in range(3)], self.list(self.number)
            return element, place, sizes, [self.number() for _ in sizes]
        if kind == 2:
            return element, self.bytes()
        return self.list(self.number) if kind in (4, 5) else element

    def call(self):
        return self.text(), self.text(), self.list(self.argument)

    def image(self):
        return (
            self.number(),
            self.bytes(),
            self.number(),
            self.number(),
            self.number(),
            self.text(),
            self.bytes(),
        )


def read(path):
    with open(path, "rb") as file:
        data = file.read()
    assert struct.unpack("<8sQQ", data[:24]) == (b"\x89NDB\r\n\x1a\n", 1, len(data))
    assert checksum(data[:-16]) == data[-16:]
    body = Reader(data[24:-16])
    _release, build, _targets = body.text(), body.bytes(), body.text()
    recipes = body.list(body.recipe)
    calls = body.list(lambda: (body.number(), body.part(Reader.call)))
    images = body.list(body.image)
    assert len(build) == 16 and not body.read()
    return recipes, calls, images


if __name__ == "__main__":
    recipes, calls, images = read("app.ndb")
    assert [recipe[2] for recipe in recipes] == [("void k(nd::index<1>, auto) {}", 0, [], [], [])]
    assert (0, ("for_each", "k", [[4], ("i32", [1, 0, 0], [4], [4])])) in calls, calls
    assert {image[4] for image in images} == {0, 1} and any(
        b"\x7fELF" in image[6] for image in images
    )

    recipes, calls, images = read(os.environ["KEPT"])
    assert len({call[0] for _, call in calls}) == 29
    assert [(0, "sea.h", b"#define LEVEL 1000\n")] in [recipe[3] for recipe in recipes]
