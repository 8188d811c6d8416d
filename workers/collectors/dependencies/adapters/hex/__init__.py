"""Elixir: Mix."""

from schemas.diligence.ecosystems import HEX
from workers.collectors.dependencies.adapter import Adapter, DependencyFileKind, Form, Lazy
from workers.collectors.dependencies.manifest_fields import ASSIGNED_LICENCE, LicenceFields

ADAPTER = Adapter(
    HEX,
    [
        DependencyFileKind(
            "mix.exs", Lazy("hex.files:read_mix_exs"), mark=r"\buse Mix\.Project", installers=("mix",)
        ),
        DependencyFileKind(
            "mix.lock",
            Lazy("hex.files:read_mix_lock"),
            Form.LOCK,
            follows="mix.exs",
            mark=r'"(?::| =>) \{:(?:hex|git), ',
        ),
    ],
    allows=Lazy("hex.files:allows"),
    computes_single_entries=True,
    licence_fields=[LicenceFields(("mix.exs",), (ASSIGNED_LICENCE,))],
)
