"""What a user of pandas, scikit-learn or MLflow alone would run: `peers.py NAME ARGUMENT...`."""

import sys


def pipeline(loss, epochs, average=False):
    from sklearn.linear_model import SGDClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    settings = {"penalty": None, "learning_rate": "constant", "eta0": 0.01, "tol": None}
    neuron = SGDClassifier(loss, max_iter=epochs, average=average, **settings)
    return make_pipeline(StandardScaler(), neuron)


def fit(path, epochs, option=""):
    """It logs nothing, and scores only at the end."""
    import pandas as pd
    from sklearn.model_selection import cross_val_score, train_test_split

    table = pd.read_csv(path)
    y = table.pop("y")
    x, test_x, y, test_y = train_test_split(table, y, test_size=0.2, stratify=y, random_state=0)
    model = pipeline("log_loss", int(epochs), average=option == "average")
    if option == "folds":
        print(cross_val_score(model, x, y, cv=5))
    print(model.fit(x, y).score(test_x, test_y))


def predict(path):
    import numpy as np
    import pandas as pd

    x = pd.read_csv(path).drop(columns="y").to_numpy()
    output = 1 / (1 + np.exp(-x @ np.ones(x.shape[1])))
    pd.DataFrame({"output": output, "class": (output >= 0.5) * 1}).to_csv(sys.stdout)


def search():
    import mlflow

    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    print(len(mlflow.search_runs(search_all_experiments=True, output_format="list")))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
