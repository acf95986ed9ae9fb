"""A Griffe extension for what our docstrings document and Griffe can't see by itself."""

from collections.abc import Iterator

import griffe

FIELD_BASES = {"typing.NamedTuple", "typing.TypedDict", "pydantic.BaseModel"}


class Fields(griffe.Extension):
    """Shows the fields of named tuples and pydantic models, and comments that begin with ``#:``."""

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: object) -> None:
        """Take the ``#:`` comment above an attribute as its docstring, as Sphinx does."""
        above = attr.lines_collection[attr.filepath][: attr.lineno - 1]
        comment: list[str] = []
        while above and above[-1].lstrip().startswith("#:"):
            comment.insert(0, above.pop().lstrip().removeprefix("#:").strip())
        if comment and not attr.docstring:
            attr.docstring = griffe.Docstring("\n".join(comment), parent=attr)

    def on_package(self, *, pkg: griffe.Module, **_: object) -> None:
        """Give each class the constructor that its fields, or its parent, imply."""
        for cls in _classes(pkg):
            init = cls.members.get("__init__")
            if init and [each.name for each in init.parameters] == ["self", "args", "kwargs"]:
                cls.del_member("__init__")
            lineage = [*reversed(cls.mro()), cls]
            bases = {getattr(base, "canonical_path", base) for c in lineage for base in c.bases}
            if bases & FIELD_BASES and "__init__" not in cls.members:
                fields = {field.name: field for c in lineage for field in _fields(c)}
                parameters = griffe.Parameters(griffe.Parameter("self"), *fields.values())
                cls.set_member("__init__", griffe.Function("__init__", parameters=parameters))


def _classes(module: griffe.Module) -> Iterator[griffe.Class]:
    for member in module.members.values():
        if isinstance(member, griffe.Module):
            yield from _classes(member)
        elif isinstance(member, griffe.Class):
            yield member


def _fields(cls: griffe.Class) -> Iterator[griffe.Parameter]:
    for name, member in cls.members.items():
        is_field = isinstance(member, griffe.Attribute) and "instance-attribute" in member.labels
        if is_field and member.annotation and not name.startswith("_"):
            yield griffe.Parameter(
                name,
                annotation=member.annotation,
                kind=griffe.ParameterKind.positional_or_keyword,
                default=member.value,
            )
