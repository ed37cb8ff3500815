import sys
from importlib.util import find_spec

import pytest

_NEEDED = ("torch", "safetensors", "transformers", "scipy", "matplotlib", "yaml")
_CAN_RUN = sys.version_info >= (3, 10) and all(map(find_spec, _NEEDED))


class _Unrunnable(pytest.Module):
    def collect(self):
        pytest.skip("training needs Python 3.10 and the training extra")


def pytest_pycollect_makemodule(module_path, parent):
    """Skips these files without importing them, since older Pythons cannot parse them."""
    return None if _CAN_RUN else _Unrunnable.from_parent(parent, path=module_path)


@pytest.fixture(autouse=True)
def _seeded():
    import torch

    torch.manual_seed(0)
