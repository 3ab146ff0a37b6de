"""The forms that edit a site: filling them in, and reading what their owner has changed.

A form carries the settings that it was filled in from. So only the inputs that differ from those
count as changes, and a form in an older tab does not undo what has been saved since.
"""

import json
from itertools import groupby
from typing import Any

import msgspec
from msgspec.structs import replace
from starlette.exceptions import HTTPException

from sitesearch.admin.merging import merge_settings
from sitesearch.admin.sites import validate_changes
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.web.console.context import ConsoleContext
from sitesearch.web.console.form_fields import FieldGroup, FormField, fields_of, find_field, forms
from sitesearch.web.console.messages import field_error_text


class FormState(msgspec.Struct, frozen=True):
    """What a form holds."""

    name: str
    base: Site  # the settings against which its inputs count as changed
    texts: dict[str, str]  # what each input shows, by its key
    changes: dict[str, Any] = {}  # the new value of each changed setting
    errors: dict[str, str] = {}  # by the input's key
    has_conflict: bool = False  # the errors are about what someone else has saved

    @property
    def groups(self) -> list[FieldGroup]:
        return forms()[self.name]

    @property
    def status(self) -> int:
        """The HTTP status of the screen that shows this form."""
        return 409 if self.has_conflict else 400 if self.errors else 200

    @property
    def base_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self.base))

    def is_open(self, group: FieldGroup) -> bool:
        if any(field.key in self.errors for field in group.fields):
            return True
        if group.collapsed_if_unset:
            return any(self.texts[field.key] != field.text(Site(url="")) for field in group.fields)
        return not group.collapsed


def initial_state(form: str, site: StoredSite) -> FormState:
    """The named form, filled in with the site's stored settings."""
    return FormState(form, site.settings, _texts(form, site.settings))


def submitted_state(form: str, site: StoredSite, console: ConsoleContext) -> FormState:
    """The named form as it was posted. If it is valid, it is merged with the stored settings."""
    base = _posted_base(console, site)
    shown = _texts(form, base)
    texts = shown | {f.key: _posted(f, console) for f in fields_of(form) if f.key in console.form}
    changes: dict[str, Any] = {}
    errors: dict[str, str] = {}
    for setting, fields in _by_setting(form).items():
        if any(texts[field.key] != shown[field.key] for field in fields):
            try:
                changes[setting] = _value(fields, texts)
            except ConfigError as error:
                errors |= _error_by_input(fields, error)
    try:
        edited = validate_changes(base, changes)
    except ConfigError:
        return FormState(form, base, texts, errors=errors | _all_errors(form, base, changes))
    if errors:
        return FormState(form, base, texts, errors=errors)
    return _merged_state(form, base, edited, site.settings)


def _merged_state(form: str, base: Site, edited: Site, current: Site) -> FormState:
    """The form goes on from the current settings, so saving it again settles a conflict."""
    merge = merge_settings(base, edited, current)
    ours, theirs = _texts(form, merge.settings), _texts(form, current)
    changes = {
        setting: msgspec.to_builtins(getattr(merge.settings, setting))
        for setting in _by_setting(form)
        if getattr(merge.settings, setting) != getattr(current, setting)
    }
    errors = {
        field.key: _conflict_text(field, theirs[field.key])
        for field in fields_of(form)
        if field.setting in merge.conflicts and ours[field.key] != theirs[field.key]
    }
    return FormState(form, current, ours, changes, errors, has_conflict=bool(errors))


def _conflict_text(field: FormField, theirs: str) -> str:
    value = field.choices.get(theirs, theirs)
    change = f"changed this to:\n{value}" if value else "cleared this."
    return f"Since you opened this form, someone has {change}"


def _all_errors(form: str, settings: Site, changes: dict[str, Any]) -> dict[str, str]:
    """Validate the changes one by one, so that every mistake shows at once, at its own input."""
    errors: dict[str, str] = {}
    # A setting that is cleared goes first, since it may be in the way of one that is set.
    for setting in sorted(changes, key=lambda setting: bool(changes[setting])):
        try:
            settings = validate_changes(settings, {setting: changes[setting]})
        except ConfigError as error:
            errors |= _error_by_input(_by_setting(form)[setting], error)
    return errors


def _error_by_input(fields: list[FormField], error: ConfigError) -> dict[str, str]:
    """An error starts with the key that it is about, which may be one part of a setting."""
    named = find_field(str(error).partition(" ")[0])
    key = named[1].key if named and named[1] in fields else fields[0].key
    return {key: field_error_text(key, str(error))}


def _posted_base(console: ConsoleContext, site: StoredSite) -> Site:
    if not (posted := console.field("base")):
        return site.settings
    try:
        return replace(msgspec.json.decode(posted, type=Site), url=site.settings.url)
    except msgspec.DecodeError:
        raise HTTPException(400, "The form is damaged. Go back, reload it and try again.") from None


def _posted(field: FormField, console: ConsoleContext) -> str:
    if field.kind != "checkboxes":
        return console.field(field.key)
    # Checkboxes follow a blank hidden field, which tells "none ticked" from "not on the form".
    return "\n".join(str(value) for value in console.form.getlist(field.key) if value)


def _value(fields: list[FormField], texts: dict[str, str]) -> Any:
    """The value of one setting. If it has parts and all are empty, it returns to its default."""
    if not fields[0].part:
        return fields[0].value(texts[fields[0].key])
    if not any(texts[field.key] for field in fields):
        return ""
    return {field.part: field.value(texts[field.key]) for field in fields}


def _texts(form: str, settings: Site) -> dict[str, str]:
    return {field.key: field.text(settings) for field in fields_of(form)}


def _by_setting(form: str) -> dict[str, list[FormField]]:
    by_setting = groupby(fields_of(form), lambda field: field.setting)
    return {setting: list(fields) for setting, fields in by_setting}
