"""The doctor's report, for people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ._doctor import Record

_KINDS = {"gpu": "GPU", "accelerator": "accelerator", "cpu": "CPU runtime"}


def _outcome(tested: Record, success: str) -> str:
    return f"FAILED: {tested['failure']}" if tested["failure"] else success


def _platform_lines(platform: Record) -> Iterator[str]:
    yield f"{platform['name']} ({platform['version']})"
    for device in platform["devices"]:
        outcome = _outcome(device, "ran a kernel")
        yield f"  {device['device']}  {device['name']}, {_KINDS[device['kind']]}: {outcome}"
    for device in platform["left_out"]:
        yield f"  {device['name']}, {_KINDS[device['kind']]}: left out because {device['reason']}"
    if not platform["devices"] and not platform["left_out"]:
        needs_enabling = platform["name"] == "rusticl"
        hint = "; RUSTICL_ENABLE names the drivers to use, such as iris" if needs_enabling else ""
        yield f"  no device ({platform['status']}){hint}"


def _card_lines(card: Record) -> Iterator[str]:
    yield (
        f"{card['address']}  {card['vendor']} [{card['vendor_id']:04x}:{card['device_id']:04x}], "
        f"kernel driver {card['kernel_driver'] or 'none'}: "
        + ("no OpenCL device" if card["is_missing"] else "has an OpenCL device")
    )
    for node in card["render_nodes"]:
        denied = "you may not open it" if node["exists"] else "does not exist"
        yield f"  {node['path']}: {'accessible' if node['may_open'] else denied}"


def _section(title: str, lines: Iterable[str]) -> str:
    return "\n  ".join([title, *(list(lines) or ["none"])])


def format_report(report: Record) -> str:
    drivers = (
        f"{driver['file']} -> {driver['library']}: {_outcome(driver, 'loads')}"
        for driver in report["drivers"]
    )
    variables = (f"{v['name']}={v['value']!r}: {v['effect']}" for v in report["environment"])
    platforms = (line for each in report["platforms"] for line in _platform_lines(each))
    cards = (line for each in report["hardware"] for line in _card_lines(each))
    return "\n\n".join(
        [
            _section("Loader", [report["loader"] or ("unknown" if report["failure"] else "none")]),
            _section("Drivers", drivers),
            _section("Platforms", platforms),
            _section("Environment", variables),
            _section("Display hardware", cards),
            _section("Problems", report["advice"]),
        ]
    )
