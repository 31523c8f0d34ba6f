"""One 19x19 evaluation on one thread: our kernels, ONNX Runtime and OpenVINO, taking turns, and the core's peak.

pip install onnx onnxruntime openvino nncf
python -m benchmarks.against_runtimes NETWORK GAMES.sgfs.xz [--positions 20]

The peers run the torch twin's graph. For int8, ONNX Runtime quantises dynamically, as we do, and OpenVINO is calibrated
by NNCF on the very positions that are timed. "Policy moved" is the mean total variation from our float32 policy.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import torch

from benchmarks.raw_agreement import positions
from goengine.jit.formats import FLOAT32, INT8, Format
from goengine.jit.memory import aligned_zeros
from goengine.jit.processor import HAS_INT8_DOT, LANES
from goengine.jit.tiles import TILE_ROWS
from goengine.network.calibration import rounded_program
from goengine.network.catalogue import find_network
from goengine.network.forward import on_kernels
from goengine.network.inference import encode_positions
from goengine.network.layers import OUTPUTS
from goengine.network.loading import load_network
from goengine.network.twin import TorchNetwork

sys.modules["openvino_telemetry"] = None  # The peers would report their use to their makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def export(network, example, path):
    twin = TorchNetwork(network)
    for parameter in twin.named_parameters().values():
        parameter.requires_grad_(False)

    class Model(torch.nn.Module):
        def forward(self, planes, scalars):
            tensors = twin.from_floats({"planes": planes, "scalars": scalars}, OUTPUTS)
            return tuple(tensors[name] for name in OUTPUTS)

    inputs = tuple(map(torch.from_numpy, example.values()))
    torch.onnx.export(Model(), inputs, path, input_names=list(example), output_names=list(OUTPUTS), dynamo=False)


def peers(network, feeds, folder):
    """Yield each peer's name, its precision, and a function from a position's number to its policy."""
    import nncf
    import onnxruntime
    import openvino
    from onnxruntime.quantization import quantize_dynamic

    wide = str(folder / "float32.onnx")
    narrow = str(folder / "int8.onnx")
    export(network, feeds[0], wide)
    quantize_dynamic(wide, narrow, per_channel=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    for form, path in ((FLOAT32, wide), (INT8, narrow)):
        session = onnxruntime.InferenceSession(path, options)
        yield f"ONNX Runtime {onnxruntime.__version__}", form, lambda i, it=session: it.run(None, feeds[i])[0]

    core = openvino.Core()
    model = core.read_model(wide)
    quantised = nncf.quantize(model, nncf.Dataset(feeds), model_type=nncf.ModelType.TRANSFORMER, subset_size=len(feeds))
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32", "CPU_DENORMALS_OPTIMIZATION": True}
    for form, graph in ((FLOAT32, model), (INT8, quantised)):
        request = core.compile_model(graph, "CPU", settings).create_infer_request()
        yield f"OpenVINO {openvino.__version__.split('-')[0]}", form, lambda i, it=request: it.infer(feeds[i])[0]


def multiply_adds(network, area):
    """Return those of one evaluation, with convolutions done directly."""
    total = 0
    for layer in network.layers:
        if network.shapes[layer.source].is_image and layer.source != "planes":
            total += area * sum(array.size for array in layer.arrays.values() if array.ndim > 1)
        if hasattr(layer, "query"):
            total += area * area * (layer.query[0].size + layer.output[..., 0].size)
    return total


def peak(form):
    """Return the multiply-adds a second of a loop of nothing but this format's dot product, in registers."""
    from numba import njit, types
    from numba.core import cgutils
    from numba.extending import intrinsic

    from goengine.jit.formats import emit_dot
    from goengine.jit.vectors import Emitter

    @intrinsic
    def spin(_, array, count):
        def emit(context, builder, signature, args):
            emitter = Emitter(context, builder)
            places = [emitter.address(array, args[0], cgutils.intp_t(LANES * row)) for row in range(2 * TILE_ROWS)]
            sums = [cgutils.alloca_once_value(builder, emitter.load(place)) for place in places]
            operand = emitter.load(places[0])
            with cgutils.for_range(builder, args[1]):
                for total in sums:
                    builder.store(emit_dot(emitter, form, builder.load(total), operand, operand), total)
            for place, total in zip(places, sums, strict=True):
                emitter.store(place, builder.load(total))

        return types.void(array, types.intp), emit

    run = njit(lambda array, count: spin(array, count))
    steps = 2_000_000
    seconds = [timed(run, aligned_zeros(2 * TILE_ROWS * LANES), steps)[0] for _ in range(10)]
    return steps * 2 * TILE_ROWS * LANES * form.per_word / np.median(seconds)


def timed(function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


@click.command(help=__doc__)
@click.argument("name", metavar="NETWORK")
@click.argument("games", type=click.Path(exists=True, path_type=Path))
@click.option("--positions", "count", default=20)
def main(name: str, games: Path, count: int) -> None:
    network = load_network(find_network(name))
    planes, scalars = encode_positions(network, [game.position() for game in positions(games, count, random.Random(0))])
    floats = (planes[..., None] >> np.arange(len(network.planes)) & 1).astype(np.float32)
    feeds = [{"planes": floats[[index]], "scalars": scalars[[index]]} for index in range(count)]
    entries = []
    for form in Format:
        backend = on_kernels(network, rounded_program(network, 19, 19, form))
        entries.append(("goengine", form, lambda i, it=backend: it(planes[[i]], scalars[[i]])["policy"]))
    with tempfile.TemporaryDirectory() as folder:
        entries += peers(network, feeds, Path(folder))
    results = [[timed(run, index % count) for _, _, run in entries] for index in range(3 * count)][count:]

    exact = None
    for (label, form, _), column in zip(entries, zip(*results, strict=True), strict=True):
        seconds = np.median([taken for taken, _ in column])
        policies = torch.from_numpy(np.concatenate([logits[..., 0] for _, logits in column])).flatten(1).softmax(1)
        exact = policies if exact is None else exact
        moved = (policies - exact).abs().sum(1).mean() / 2
        line = f"{label:22}{form.value:9}{1000 * seconds:7.1f} ms; policy moved {moved:.4f}"
        if label == "goengine" and (form is not INT8 or HAS_INT8_DOT):
            line += f"; {multiply_adds(network, 361) / seconds / peak(form):.0%} of the peak"
        click.echo(line)


if __name__ == "__main__":
    main()
