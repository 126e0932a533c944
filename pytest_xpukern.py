"""The `xpu_device` fixture. It stands outside the package so that loading it imports nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from xpukern import Device
    from xpukern.testing import Target


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--xpu-devices",
        metavar="LIST",
        help="devices for the xpu_device fixture, such as xpu:0,xpu:0-emulated,cpu "
        "(default: every xpu, native and emulated)",
    )


def _chosen_targets(option: str | None) -> list[Target]:
    from xpukern import DeviceError
    from xpukern.testing import Target, targets

    if option is None:
        return targets()
    try:
        return [Target.parse(name) for name in option.split(",")]
    except (DeviceError, ValueError) as error:
        pytest.fail(f"--xpu-devices: {error}", pytrace=False)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "xpu_device" in metafunc.fixturenames:
        chosen = _chosen_targets(metafunc.config.getoption("xpu_devices"))
        metafunc.parametrize("xpu_device", chosen or [None], ids=str, indirect=True)


@pytest.fixture
def xpu_device(request: pytest.FixtureRequest) -> Iterator[Device]:
    """Runs the test once per device, with that device as the default."""
    if request.param is None:
        pytest.fail("there is no xpu; see `python -m xpukern doctor`", pytrace=False)
    with request.param.activate():
        yield request.param.device
