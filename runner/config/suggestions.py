"""What to say about a key that is no setting: the one that was meant, or why there is none."""

import difflib
import re

from runner.neurons.specs import NO_HIDDEN_LAYERS

_OWN_RULE = "A rule of your own can do it: neuron=custom neuron.file=FILE."
# A key that has one of these words in it asks for something that the product leaves out.
_ABSENT = {
    "momentum nesterov beta beta1 beta2": f"Training has no momentum. {_OWN_RULE}",
    "optimizer optimiser optim solver adam rmsprop adagrad sgd": (
        f"There is no optimizer to choose: each update is a plain step. {_OWN_RULE}"
    ),
    "dropout": f"Training has no dropout. {_OWN_RULE}",
    "l1 lasso": f"Training has training.l2, but no L1 penalty. {_OWN_RULE}",
    "hidden layer layers units neurons depth mlp network architecture": NO_HIDDEN_LAYERS,
    "multilayer mlpclassifier deep backprop backpropagation cnn madaline": NO_HIDDEN_LAYERS,
    "regression regressor regress task continuous real": (
        "This program sorts rows into classes. It does no regression on real-valued targets."
    ),
}
# Other libraries' names for our settings.
_SYNONYMS = {
    "lr rate eta eta0 alpha step_size stepsize learning_rate_init": "training.learning_rate",
    "iterations iters iter max_iter max_iterations n_iter n_iterations": "training.epochs",
    "n_epochs num_epochs max_epochs nb_epoch passes": "training.epochs",
    "batch bs minibatch mini_batch": "training.batch_size",
    "regularization regularisation reg weight_decay lambda penalty ridge": "training.l2",
    "lr_decay learning_rate_decay": "training.decay",
    "margin": "training.margin",
    "dim dimension dimensions n_features": "dataset.n_inputs",
    "centers means": "dataset.centres",
    "tol": "training.tolerance",
    "n_iter_no_change": "training.patience",
    "steps max_steps": "training.max_updates",
    "criterion cost loss_function": "training.loss",
    "random_state random_seed rng": "seed",
    "cv kfold k_fold n_splits n_folds": "folds",
    "label labels label_column target_column class class_column": "dataset.target",
    "columns inputs": "dataset.features",
    "drop ignore": "dataset.exclude",
    "file filename csv": "dataset.path",
    "n_samples samples": "dataset.size",
    "test_split test_ratio": "dataset.test_fraction",
    "validation validation_split validation_size val_split val_size": "dataset.validation_fraction",
    "fit_intercept use_bias": "neuron.learn_bias",
    "intercept": "neuron.bias",
    "init initial_weights": "neuron.weights",
    "activation.alpha negative_slope": "activation.leak",
    "activation_function": "activation",
    "data": "dataset",
    "model": "neuron",
}
# Here the value differs too, so the setting's name alone would not help.
_RECIPES = {
    "shuffle": "Write training.order=shuffle, or training.order=stored for no shuffling.",
    "early_stopping early_stop": "Write training=early_stopping.",
    "normalize normalise standardize standardise scaler scaling": (
        "Write dataset.scale=standard, dataset.scale=minmax or dataset.scale=none."
    ),
    "test_size": (
        "For a table, write dataset.test_fraction=0.2; for generated points, dataset.test_size=200."
    ),
}
# What does a like job, on a dataset to which the setting does not apply. The later one wins.
COUNTERPARTS = {
    "test_size": {"test_fraction": "0.2"},
    "test_fraction": {"test_size": "200"},
    "size": {"max_train_rows": "100", "sizes": "100"},
}


def advice_for(key: str, known: list[str]) -> str:
    section, _, ending = key.lower().replace("-", "_").rpartition(".")
    # Where several settings end alike, the later wins: that of the same section, or the shortest.
    ranked = sorted(known, key=lambda name: (name.startswith(f"{section}."), -len(name)))
    advice = {name.rpartition(".")[2]: f"Did you mean {name}?" for name in ranked}
    own = {name.rpartition(".")[2] for name in known if name.startswith(f"{section}.")}
    synonyms = {word: f"Did you mean {name}?" for word, name in _by_word(_SYNONYMS).items()}
    others = synonyms | _by_word(_RECIPES)
    advice |= {word: text for word, text in others.items() if word not in own}
    for name in (key, ending):
        if name in advice:
            return advice[name]

    if reason := why_absent(key):
        return reason
    if not section:  # training_epochs
        advice |= {name.replace(".", "_"): f"Did you mean {name}?" for name in known}
    advice |= _by_word(_ABSENT)
    meant = _near_miss(ending, own) or _near_miss(ending, set(advice))
    return advice[meant] if meant else "`neuron list` shows the settings."


def why_absent(name: str) -> str | None:
    """Explain a key, or a neuron's name, that asks for something which the product leaves out."""
    absent = _by_word(_ABSENT)
    for word in re.split(r"[\W_]+", name.lower()):
        if word in absent:
            return absent[word]
    return None


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: value for words, value in table.items() for word in words.split()}


def _near_miss(word: str, names: set[str]) -> str | None:
    """A name that is a slip of the fingers away, or the only one that starts with the word."""
    close = difflib.get_close_matches(word, sorted(names), n=1, cutoff=0.8)
    swapped = [name for name in sorted(names) if sorted(name) == sorted(word)]
    longer = [name for name in names if len(word) > 3 and name.startswith(word)]
    found = close or swapped or (longer if len(longer) == 1 else [])
    return found[0] if found else None
