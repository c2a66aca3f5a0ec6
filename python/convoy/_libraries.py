"""Loads the extension module, or says which of the system's packages it lacks."""

import re

PACKAGES = {
    "libtbb": "libtbb-dev",
    "libfmt": "libfmt-dev",
    "libtomlplusplus": "libtomlplusplus-dev",
    "libboost_context": "libboost-context-dev",
    "libboost_json": "libboost-json-dev",
    "libboost_program_options": "libboost-program-options-dev",
}

try:
    import convoy._core  # noqa: F401
except ImportError as error:
    missing = re.match(r"(lib\w+)\.so\S*(?=: cannot open)", str(error))
    if missing is None or missing[1] not in PACKAGES:
        raise
    raise ImportError(
        f"Convoy needs {missing[0]}. On Debian and Ubuntu the package {PACKAGES[missing[1]]} has it. If that has "
        "another version, this wheel was built for another system: install Convoy from its source."
    ) from None
