"""The oracle: docs/mathematics.md as plain Python, in floats or in fractions.

Only `result_of`, the short way into the code under test, uses anything of the product.
"""

import hashlib
import itertools
import math
import random
from dataclasses import dataclass, field
from fractions import Fraction

from runner.config.spec import resolve, section_settings
from runner.runs.compute import compute

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def result_of(dataset, **settings):
    """A run on a named dataset or on (x, y), with each setting named without its section."""
    if isinstance(dataset, str):
        config = {"dataset": {"name": dataset}}
    else:
        config = {"dataset": {"name": "points", "x": dataset[0], "y": dataset[1]}}
    for key, value in settings.items():
        if key in ("seed", "repeats", "folds"):
            config[key] = value
        elif key in ("neuron", "activation"):
            config.setdefault(key, {})["name"] = value
        elif key in ("neuron_file", "activation_file"):
            config.setdefault(key.removesuffix("_file"), {})["file"] = str(value)
        else:
            owners = [name for name, known in section_settings().items() if key in known]
            owner = "training" if "training" in owners else owners[0]
            config.setdefault(owner, {})[key] = value
    return compute(resolve(config))


def cloud(rows=30, width=3, gap=0.6, decimals=3, seed=0):
    """Two Gaussian classes, a third of the rows positive. They overlap unless the gap is wide."""
    source = random.Random(seed)
    y = [int(row % 3 == 1) for row in range(rows)]
    x = [[round(source.gauss(gap * (t - 0.5), 0.6), decimals) for _ in range(width)] for t in y]
    return x, y


def uniforms(seed, trial, purpose):
    digest = hashlib.blake2b(f"{seed}/{trial}/{purpose}".encode(), digest_size=8).digest()
    state = int.from_bytes(digest, "little") >> 2
    while True:
        bits = state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield ((bits ^ bits >> 31) >> 11) / 2**53


def sigmoid(z):
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


@dataclass
class Step:
    epoch: int
    row: int
    z: object
    is_wrong: bool
    before: list
    after: list


@dataclass
class Trained:
    weights: list = None  # the bias last
    outcome: str = None
    updates: list = field(default_factory=list)  # in each epoch
    curve: list = field(default_factory=list)  # training accuracy and loss, from epoch 0
    steps: list = field(default_factory=list)


@dataclass
class Neuron:
    learning_rate: float
    epochs: int
    activation: str = "step"
    tie: str = "one"
    threshold: float = 0
    steepness: float = 1
    targets: str = "binary"
    weights: object = "zeros"
    spread: float = 0.5
    bias: float = 0
    learn_bias: bool = True
    batch_size: object = 1
    order: str = "stored"
    loss: str = None
    keep: str = "last"
    l2: float = 0
    decay: float = 0
    margin: float = 0
    class_weight: object = None
    tolerance: float = None
    patience: int = None
    max_updates: int = None
    seed: int = 0
    trial: int = 0
    exact: bool = False

    def number(self, value):
        return Fraction(str(value)) if self.exact else float(value)

    @property
    def is_step(self):
        return self.activation in ("step", "threshold")

    @property
    def uses_cross_entropy(self):
        return self.activation == "sigmoid" and self.loss != "squared"

    def z(self, w, inputs):
        total = sum(a * b for a, b in zip(w, [*inputs, 1], strict=True))
        return total - self.number(self.threshold)

    def target(self, label):
        return 2 * label - 1 if self.activation == "tanh" or self.targets == "bipolar" else label

    def output_and_slope(self, z):
        if self.is_step:
            return int(z > 0 or (z == 0 and self.tie == "one")), 0
        if self.activation == "sigmoid":
            output = sigmoid(self.steepness * z)
            return output, self.steepness * output * sigmoid(-self.steepness * z)
        if self.activation == "tanh":
            return math.tanh(z), 1 / math.cosh(z) ** 2
        return (0, 0) if self.activation == "relu" and z < 0 else (z, 1)

    def classify(self, z):
        return int(self.output_and_slope(z)[0] >= (self.target(0) + 1) / 2)

    def error(self, z, label):
        output, slope = self.output_and_slope(z)
        if not self.is_step:
            factor = self.steepness if self.uses_cross_entropy else slope
            return (self.target(label) - output) * factor
        if self.margin or self.tie == "mistake":
            side = 2 * label - 1
            return side if side * z <= self.number(self.margin) else 0
        return label - output

    def row_loss(self, z, label):
        if self.is_step:
            return abs(z) if self.classify(z) != label else 0
        if self.uses_cross_entropy:
            return -math.log(sigmoid(self.steepness * (z if label else -z)))
        return (self.target(label) - self.output_and_slope(z)[0]) ** 2 / 2

    def score(self, w, x, y):
        pairs = [(self.z(w, inputs), label) for inputs, label in zip(x, y, strict=True)]
        accuracy = sum(self.classify(z) == label for z, label in pairs) / len(y)
        return accuracy, sum(self.row_loss(*pair) for pair in pairs) / len(y)

    def start(self, width):
        u = uniforms(self.seed, self.trial, "start")
        if self.weights == "uniform":
            drawn = [2 * next(u) - 1 for _ in range(width)]
        elif self.weights == "normal":
            drawn = [
                math.sqrt(-2 * math.log(1 - next(u))) * math.cos(2 * math.pi * next(u))
                for _ in range(width)
            ]
        else:
            given = [0] * width if self.weights == "zeros" else self.weights
            return [self.number(value) for value in (*given, self.bias)]
        spread = self.number(self.spread)
        return [*(self.number(round(value, 4)) * spread for value in drawn), self.number(self.bias)]

    def batches(self, epoch, order, u, calls_for_update):
        """The rows of each step of an epoch. An empty batch says that no mistake is left."""
        n = len(order)

        def draw(place):
            other = place + int(next(u) * (n - place))
            order[place], order[other] = order[other], order[place]
            return order[place]

        if self.order == "random_mistake":
            for _ in range(n):
                yield list(itertools.islice(filter(calls_for_update, map(draw, range(n))), 1))
            return
        if self.order == "shuffle" or (self.order == "shuffle_once" and epoch == 1):
            for place in range(n):
                draw(place)
        size = n if self.batch_size == "all" else self.batch_size
        yield from (order[first : first + size] for first in range(0, n, size))

    def class_factors(self, y):
        if self.class_weight == "balanced":
            return [self.number(len(y)) / (2 * max(y.count(label), 1)) for label in (0, 1)]
        return [self.number(factor) for factor in self.class_weight or (1, 1)]

    def stepped(self, w, rate, terms):
        """`terms` holds the weighted error and the inputs of each row of the batch."""
        means = [
            sum(error * [*inputs, self.learn_bias][j] for error, inputs in terms) / len(terms)
            for j in range(len(w))
        ]
        shrunk = [*(value * (1 - rate * self.number(self.l2)) for value in w[:-1]), w[-1]]
        return [value + rate * mean for value, mean in zip(shrunk, means, strict=True)]

    def train(self, x, y, validation=None):
        x = [[self.number(value) for value in inputs] for inputs in x]
        watched = (x, y)
        if validation:
            watched = [[self.number(v) for v in inputs] for inputs in validation[0]], validation[1]
        factors, order = self.class_factors(y), list(range(len(y)))
        u = uniforms(self.seed, self.trial, "order")
        w = pocket = self.start(len(x[0]))
        done, visited, epoch_ends, costs, best = Trained(), [], [w], [], None

        def calls_for_update(row):
            return self.error(self.z(w, x[row]), y[row]) != 0

        for epoch in range(self.epochs + 1):
            if epoch:
                rate = self.number(self.learning_rate) / (1 + self.number(self.decay) * (epoch - 1))
                done.updates.append(0)
                for rows in self.batches(epoch, order, u, calls_for_update):
                    if not rows:
                        done.outcome = "converged"
                        break
                    zs = {row: self.z(w, x[row]) for row in rows}
                    terms = [(factors[y[r]] * self.error(zs[r], y[r]), x[r]) for r in rows]
                    before, w = w, self.stepped(w, rate, terms)
                    visited.append(w)
                    done.steps += [
                        Step(epoch, row, z, self.classify(z) != y[row], before, w)
                        for row, z in zs.items()
                    ]
                    if any(error for error, _ in terms):
                        done.updates[-1] += 1
                        if self.keep == "pocket":
                            pocket = max(pocket, w, key=lambda v: self.score(v, x, y)[0])
                    if sum(done.updates) == self.max_updates:
                        done.outcome = "update_limit"
                        break
                epoch_ends.append(w)
                if self.is_step:
                    settled = not done.updates[-1] and (not self.l2 or self.score(w, x, y)[0] == 1)
                else:
                    moved = math.dist(*epoch_ends[-2:])
                    settled = self.tolerance is not None and moved <= self.tolerance
                if settled and not done.outcome:
                    done.outcome = "converged"

            candidate = pocket if self.keep == "pocket" else w
            if self.keep == "average" and visited:
                candidate = [sum(column) / len(visited) for column in zip(*visited, strict=True)]
            accuracy, loss = self.score(candidate, *watched)
            if self.keep != "best_validation" or best is None or (accuracy, -loss) > best:
                done.weights, best = candidate, (accuracy, -loss)
            done.curve.append(self.score(done.weights, x, y))
            costs.append(-accuracy if self.is_step else loss)
            if not done.outcome and epoch - costs.index(min(costs)) == self.patience:
                done.outcome = "stalled"
            if done.outcome:
                return done

        repeats = self.is_step and self.order in ("stored", "shuffle_once") and not self.decay
        if not self.epochs:
            done.outcome = "evaluated"
        elif repeats and len(set(map(tuple, epoch_ends))) < len(epoch_ends):
            done.outcome = "cycle"
        elif self.is_step or self.tolerance is not None:
            done.outcome = "epoch_limit"
        else:
            done.outcome = "completed"
        return done
