"""What can be checked of the GPU code without a GPU. test_gpu.py has the rest."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from filelock import FileLock, Timeout

from balustrade import BalustradeError
from balustrade.nmt.model import plain_loss, seeded_transformer
from balustrade.nmt.optimisers import Muon
from balustrade.nmt.step import Trainer, compute_type
from balustrade.support.devices import claim_device, claim_one
from helpers.overflow import LAYERS, check_that_an_overflow_skips_the_step
from helpers.reversal import RECIPE, SHAPE, UNSEEN, VOCABULARY, batch, reversal


def in_another_thread(work):
    with ThreadPoolExecutor(1) as other:
        return other.submit(work).result()


def test_concurrent_claims_differ_and_one_too_many_waits(tmp_path):
    claimed = []

    def third():
        with claim_one(["a", "b"], tmp_path) as index:
            claimed.append(index)

    waiting = threading.Thread(target=third)

    def second():
        with claim_one(["a", "b"], tmp_path) as index:
            waiting.start()
            waiting.join(0.2)
            return index, [*claimed]

    with claim_one(["a", "b"], tmp_path) as first:
        assert (first, in_another_thread(second)) == (0, (1, []))
        waiting.join(10)
        assert claimed == [1]


def test_the_callers_number_of_threads_comes_back():
    before = torch.get_num_threads()
    with claim_device("cpu", before + 1):
        assert torch.get_num_threads() == before + 1
    assert torch.get_num_threads() == before


def test_a_slurm_job_that_was_given_no_gpu_takes_none(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    threads = torch.get_num_threads()
    with claim_device("auto", threads) as device:
        assert device.type == "cpu"
    with pytest.raises(BalustradeError, match="finds no GPU"), claim_device("cuda", threads):
        pass


OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12040)."
OLD_CARD = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def cards(monkeypatch, tmp_path):
    """Pretend that there are cards, each with its fault or None. They fail where torch's do."""
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def install(*faults):
        def properties(index):
            if faults[index] == OLD_DRIVER:
                raise RuntimeError(OLD_DRIVER)
            return SimpleNamespace(uuid=f"card{index}")

        def ones(*shape, device):
            if faults[device.index]:
                raise RuntimeError(f"{faults[device.index]}\nFor debugging consider ...")
            return torch.full(shape, 1.0)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(faults))
        monkeypatch.setattr(torch.cuda, "get_device_properties", properties)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda index: "a card")
        monkeypatch.setattr(torch.cuda, "device", nullcontext)
        monkeypatch.setattr(torch, "ones", ones)

    return install


@pytest.mark.parametrize("fault", [OLD_DRIVER, OLD_CARD])
def test_an_unusable_card_gives_the_cpu_under_auto_and_stops_cuda(cards, caplog, fault):
    cards(fault, fault)
    with claim_device("auto", 1) as device:
        assert device.type == "cpu"
    assert f"({fault}): using the CPU" in caplog.text
    with pytest.raises(BalustradeError, match=r"torch 2\.13\.0 .*pytorch\.org") as refusal:
        claim_device("cuda", 1).__enter__()
    assert fault in str(refusal.value)


@pytest.mark.parametrize(
    ("faults", "in_slurm", "cause"),
    [
        ([OLD_DRIVER], True, "too old"),
        ([OLD_CARD], False, "no kernel image"),
        ([], True, "finds no GPU"),
    ],
)
def test_a_job_that_was_given_an_unusable_card_fails(cards, monkeypatch, faults, in_slurm, cause):
    cards(*faults)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    if in_slurm:
        monkeypatch.setenv("SLURM_JOB_ID", "1")
    with pytest.raises(BalustradeError, match=f"was given a GPU, but .*{cause}"):
        claim_device("auto", 1).__enter__()
    with claim_device("cpu", 1) as device:
        assert device.type == "cpu"


def test_an_unusable_card_is_passed_over_and_working_ones_are_shared_out(cards):
    cards(OLD_CARD, None, None)

    def second():
        with claim_device("cuda", 1) as device:
            return device.index

    with claim_device("cuda", 1) as first:
        assert (first.index, in_another_thread(second)) == (1, 2)


@pytest.mark.timeout(20)
def test_two_models_of_one_program_share_its_only_card_until_both_are_done(cards, tmp_path):
    cards(None)
    with claim_device("cuda", 1) as first:
        with claim_device("cuda", 1) as second:
            assert first == second
        (lock,) = tmp_path.glob("*/card0.lock")
        with pytest.raises(Timeout):
            FileLock(lock).acquire(blocking=False)


def test_a_jobs_own_failure_is_not_blamed_on_the_card(cards):
    cards(None)
    with pytest.raises(RuntimeError, match="the job's own"), claim_device("auto", 1):
        raise RuntimeError("the job's own")


def test_a_machine_without_cards_gets_no_warning(cards, caplog):
    cards()
    with claim_device("auto", 1) as device:
        assert (device.type, caplog.text) == ("cpu", "")


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
@pytest.mark.parametrize("layer", LAYERS)
def test_an_overflow_skips_the_whole_step(optimiser, layer):
    check_that_an_overflow_skips_the_step("cpu", optimiser, layer)


def test_muon_skips_a_step_without_reading_a_value_back():
    matrix = torch.empty(4, 4, device="meta")
    matrix.grad = torch.empty_like(matrix)
    muon = Muon([matrix], torch.float16)
    muon.found_inf = torch.empty((), device="meta")
    muon.step()
    assert muon.state[matrix]["momentum"].is_meta


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float16)])
def test_a_card_without_bf16_gets_fp16(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: native)
    assert compute_type("auto", torch.device("cuda")) == dtype


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_cpu_without_bf16_gets_float32(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert compute_type("auto", torch.device("cpu")) == dtype


def test_a_torch_that_cannot_say_what_the_cpu_has_gets_float32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert compute_type("auto", torch.device("cpu")) == torch.float32


def trainer_after(steps, precision):
    recipe = replace(RECIPE, precision=precision, warmup_steps=0)
    trainer = Trainer(seeded_transformer(SHAPE, VOCABULARY, 0), recipe, 20)
    for _ in range(steps):
        trainer.update(reversal(UNSEEN), np.arange(8))
    return trainer


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_follows_float32(precision):
    first, exact = trainer_after(1, "float32"), trainer_after(12, "float32")
    mixed = trainer_after(12, precision)
    assert mixed.recent_loss() != exact.recent_loss() < 0.8 * first.recent_loss()
    assert mixed.recent_loss() == pytest.approx(exact.recent_loss(), rel=0.1)
    assert mixed.scaler.is_enabled() == (precision == "float16")


def test_the_loss_scale_survives_a_checkpoint():
    saved, restored = trainer_after(1, "float16"), trainer_after(0, "float16")
    saved.scaler.update(new_scale=8.0)
    restored.restore(saved.state())
    assert restored.scaler.get_scale() == 8.0


def test_the_forward_and_backward_pass_read_no_value_back():
    # A tensor on `meta` has no values, so whatever would wait for a GPU raises an error here.
    model = seeded_transformer(SHAPE, VOCABULARY, 0).to("meta")
    ids = batch(UNSEEN[:4]).to("meta")
    plain_loss(model(ids, ids), model.target_table, ids, 0.1).backward()
    assert all(weights.grad.is_meta for weights in model.parameters())
