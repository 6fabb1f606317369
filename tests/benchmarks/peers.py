"""What a user of pandas, scikit-learn or MLflow alone would run: `peers.py NAME ARGUMENT...`."""

import sys


def fit(path, epochs, option=""):
    """It logs nothing, and scores only at the end."""
    import pandas as pd
    from sklearn.linear_model import SGDClassifier
    from sklearn.model_selection import cross_val_score, train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = pd.read_csv(path)
    y = table.pop("y")
    x, test_x, y, test_y = train_test_split(table, y, test_size=0.2, stratify=y, random_state=0)
    settings = {"penalty": None, "learning_rate": "constant", "eta0": 0.01, "tol": None}
    neuron = SGDClassifier(
        "log_loss", max_iter=int(epochs), average=option == "average", **settings
    )
    model = make_pipeline(StandardScaler(), neuron)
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


globals()[sys.argv[1]](*sys.argv[2:])
