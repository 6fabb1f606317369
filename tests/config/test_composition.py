"""Our shortcut through Hydra gives what Hydra's own composition gives."""

import itertools

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf
from support import write

from runner.config.composition import hydra_search_path
from runner.config.folders import search_path
from runner.config.launchers import discover_plugins
from runner.config.plan import make_plan
from runner.config.spec import resolve
from runner.errors import BadInput, Inapplicable

CHOICES = {
    "experiment": ["mine", "lecture_spam"],
    "dataset": ["and", "xor", "spam", "blobs", "wide"],
    "neuron": ["perceptron", "sigmoid", "gradient"],
    "activation": ["step", "threshold", "tanh"],
    "training.epochs": ["3", "1e1", "${seed}"],
    "++training.learning_rate": ["0.5", "1e-3", "2"],
    "training.batch_size": ["all", "2"],
    "training": ["{l2:0.1}", "{decay:1}"],
    "dataset.scale": ["minmax", "'standard'"],
    "++dataset.n_inputs": ["3", "4"],
    "neuron.weights": ["[1,2,3]", "normal"],
    "neuron.bias": ["-.5", "${neuron.spread}"],
    "seed": ["1", "7"],
}


@st.composite
def commands(draw):
    keys = draw(st.lists(st.sampled_from(sorted(CHOICES)), unique=True, max_size=5))
    values = [
        draw(st.lists(st.sampled_from(CHOICES[key]), unique=True, min_size=1, max_size=most))
        for key, most in zip(keys, (2, 2, 1, 1, 1), strict=False)
    ]
    return [f"{key}={','.join(chosen)}" for key, chosen in zip(keys, values, strict=True)]


def by_hydra(command):
    discover_plugins()
    loader = ConfigLoaderImpl(hydra_search_path(search_path()))
    axes = [
        [f"{o.get_key_element()}={value}" for value in o.sweep_string_iterator()]
        if o.is_sweep_override()
        else [o.input_line]
        for o in OverridesParser.create().parse_overrides(command)
    ]
    for job in itertools.product(*axes):
        config = loader.load_configuration("config", list(job), RunMode.RUN, False)
        own = {key: config._get_node(key) for key in config if key not in ("hydra", "_folder_")}
        try:
            yield resolve(OmegaConf.to_container(OmegaConf.create(own), resolve=True))
        except Inapplicable:
            continue


@settings(max_examples=40)
@given(commands())
def test_every_job_is_hydras_own_composition(command):
    write("conf/dataset/wide.yaml", "defaults: [or]\nn_inputs: 5")
    write("experiments/mine.yaml", "dataset: nor\ntraining: {epochs: 9, decay: '${neuron.spread}'}")
    expected = list(dict.fromkeys(by_hydra(command)))
    try:
        found = [job.spec for job in make_plan(command, multirun=True).jobs]
    except BadInput:
        found = []
    assert sorted(found, key=repr) == sorted(expected, key=repr)
