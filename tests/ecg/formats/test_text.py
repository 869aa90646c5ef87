from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from qbiokernel import ecg
from qbiokernel.ecg.formats.preamble import read_preamble
from qbiokernel.errors import InputError, LimitError

FS = 360
MIDNIGHT = datetime(2024, 3, 1)


def stamp(i):
    return MIDNIGHT + timedelta(seconds=i / FS - 5)


# A header, and the row of sample i.
FORMS = {
    "seconds": ("time,ecg", lambda i, x: f"{i / FS:.5f},{x}"),
    "rounded": ("Time (s),ECG (mV)", lambda i, x: f"{i / FS:.3f},{x}"),
    "milliseconds": ("time_ms\tlead II", lambda i, x: f"{1000 * i / FS:.2f}\t{x}"),
    "no header": ("", lambda i, x: f"{i / FS:.5f} {x}"),
    "decimal comma": ("Zeit;EKG", lambda i, x: f"{i / FS:.5f};{x}".replace(".", ",")),
    "pandas index": (",t,voltage", lambda i, x: f"{i},{i / FS},{x}"),
    "epoch": ("time,ecg,hr", lambda i, x: f"{1709251195 * 10**9 + i * 10**9 // FS},{x},"),
    "iso": ("timestamp,ecg", lambda i, x: f"{stamp(i):%Y-%m-%d %H:%M:%S.%f}+01:00,{x}"),
    "past midnight": ("clock,ecg", lambda i, x: f"{stamp(i):%H:%M:%S.%f},{x}"),
    "rdsamp": (
        "'Elapsed time','MLII'\n'hh:mm:ss.mmm','mV'",
        lambda i, x: f"'0:{i / FS:06.3f}',{x}",
    ),
    "polar sensor logger": (
        "Phone timestamp;sensor timestamp [ns];timestamp [ms];ecg [uV]",
        lambda i, x: (
            f"{stamp(i // 73 * 73).isoformat(timespec='milliseconds')};"
            f"{599616000 * 10**9 + i * 10**9 // FS};{1000 * i / FS};{1000 * x:.0f}"
        ),
    ),
}


@pytest.fixture(scope="module")
def samples(example):
    return example[: 20 * FS].round(3)


@pytest.fixture(scope="module")
def expected(samples):
    return ecg.analyze(samples, FS).beats


@pytest.fixture
def save(tmp_path):
    def write(*lines):
        path = tmp_path / "night.csv"
        path.write_text("\n".join(filter(None, lines)) + "\n", encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("form", FORMS)
def test_a_time_column_gives_the_rate(save, samples, expected, form):
    header, row = FORMS[form]
    result = ecg.analyze(save(header, *map(row, range(len(samples)), samples)))
    assert result.lead.fs == FS
    np.testing.assert_array_equal(result.beats.sample, expected.sample)
    np.testing.assert_array_equal(result.beats.label, expected.label)


@pytest.mark.parametrize("form", ["seconds", "epoch", "iso", "polar sensor logger"])
def test_lost_rows_are_a_gap_and_no_pause(save, samples, expected, form):
    header, row = FORMS[form]
    kept = np.r_[: 8 * FS, 11 * FS : 20 * FS].tolist()
    result = ecg.analyze(save(header, *map(row, kept, samples[kept])))
    np.testing.assert_allclose(result.unreadable_s, [[8, 11]], atol=0.5)
    np.testing.assert_array_equal(result.beats.sample[-10:], expected.sample[-10:])
    assert (result.lead.fs, result.summary.pauses) == (FS, ())


def test_empty_cells_keep_their_place(save, samples, expected):
    cells = [" " if i < 4 * FS else str(x) for i, x in enumerate(samples)]
    rows = (f"{i},{cell}" for i, cell in enumerate(cells))
    result = ecg.analyze(save("sample,ecg", *rows), FS)
    np.testing.assert_array_equal(result.beats.sample[-20:], expected.sample[-20:])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("ecg", "{x}"),
        ("", "{x}"),
        ("", "{i},{x}"),
        ("sample #,II", "{i},{x}"),
        ("time,II", "{i},{x}"),
    ],
)
def test_a_rate_is_never_assumed(save, samples, expected, header, row):
    path = save(header, *(row.format(i=i, x=x) for i, x in enumerate(samples)))
    with pytest.raises(ecg.SamplingRateNeededError, match="pass --fs"):
        ecg.analyze(path)
    np.testing.assert_array_equal(ecg.analyze(path, FS).beats.sample, expected.sample)


def test_a_huge_offset_costs_no_detail(save, samples, expected):
    result = ecg.analyze(save("ecg", *map(str, samples + 1e7)), FS)
    np.testing.assert_array_equal(result.beats.sample, expected.sample)


def test_thousands_points_are_not_taken_for_decimal_ones(save, samples, expected):
    path = save("ecg", *(f"{1000 * x:,.0f}".replace(",", ".") for x in samples))
    with pytest.raises(InputError, match="pass --decimal ,"):
        ecg.analyze(path, FS)
    result = ecg.analyze(path, FS, decimal=",")
    np.testing.assert_array_equal(result.beats.sample, expected.sample)


def test_time_that_runs_backwards_is_refused(save, samples):
    rows = (f"{i % 3600 / FS},{x}" for i, x in enumerate(samples))
    with pytest.raises(InputError, match="line 3602 is earlier than the row before"):
        ecg.analyze(save("time,ecg", *rows))


@pytest.mark.parametrize("header", ["time,hr", "time (s),value", "rr"])
def test_a_series_of_heart_rates_is_refused(save, header):
    rates = 70 + np.random.default_rng(0).normal(0, 3, 3000)
    rows = [f"{i},{x:.0f}" if "," in header else f"{60 / x:.3f}" for i, x in enumerate(rates)]
    with pytest.raises(ecg.NotAnEcgError):
        ecg.analyze(save(header, *rows))


@pytest.mark.parametrize(
    ("line", "fs"),
    [
        ("Sample Rate,513.625 hertz", 513.625),
        ("Messrate,512,508 Hertz", 512.508),
        ('Fréquence d’échantillonnage,"512,5 hertz"', 512.5),
        ("# Sampling Rate (Hz):= 1000.00", 1000),
        ("sampling_frequency: 1,000 Hz", 1000),
        ("# fs=0.5 kHz", 500),
        ("Notch frequency,50 Hz", None),
        ("Mains filter,50 hertz", None),
    ],
)
def test_the_rate_is_found_above_the_samples(line, fs):
    assert read_preamble(["Name,A Person", line], "file").fs == fs


@pytest.mark.parametrize(
    ("name", "lead", "fs", "start", "bpm"),
    [
        ("apple_watch_1.csv", "Lead I", 513.625, datetime(2020, 1, 1, 12), (70, 80)),
        ("apple_watch_2.csv", "Lead I", 512.508, datetime(2020, 1, 1, 12), (45, 50)),
        ("biosppy_simple_text.txt", "ECG", 1000, None, (55, 65)),
        ("opensignals_1000hz.txt", "A2 ECG", 1000, datetime(2020, 1, 1, 7, 3, 47), (70, 85)),
        ("opensignals_100hz_3ch.txt", "A3 ECGBIT", 100, datetime(2020, 1, 1, 16, 16, 11), (70, 85)),
        ("polar_h10_ecglogger.csv", "ecg", 130.16, datetime(2020, 1, 1, 12, tzinfo=UTC), (75, 85)),
    ],
)
def test_device_exports(data, name, lead, fs, start, bpm):
    result = ecg.analyze(data / "ecg-files" / name)
    assert (result.lead.name, result.start) == (lead, start)
    assert result.lead.fs == pytest.approx(fs, abs=0.005)
    assert bpm[0] < result.summary.rates.mean_bpm < bpm[1]
    assert result.summary.unreadable_s < 0.02 * result.lead.duration_s
    assert "Person" not in str(result.to_dict())


def test_a_table_of_too_many_rows_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("qbiokernel.ecg.formats.text.MAX_ROWS", 1000)
    (path := tmp_path / "long.csv").write_text("ecg\n" + "0\n" * 1001)
    with pytest.raises(LimitError, match="over 1,000 rows"):
        ecg.read_recording(path, FS)


def test_samples_that_wait_on_disk_come_back_exactly(tmp_path, monkeypatch, example):
    monkeypatch.setattr("qbiokernel.ecg.formats.spool._IN_MEMORY_BYTES", 100)
    (path := tmp_path / "named-wrongly.edf").write_text("\n".join(map(str, example[:5000])))
    (lead,) = ecg.read_recording(path, FS).leads
    np.testing.assert_array_equal(lead.read(1234, lead.length), example[1234:5000])
