PYTHON ?= python3
# Started from /, because pyenv refuses to run here until it has the Python in .python-version.
TASK := cd / && $(PYTHON) "$(CURDIR)/scripts/tasks.py"

.PHONY: demo test lint develop benchmark model

demo test lint develop:
	@$(TASK) $@

benchmark: develop
	.venv/bin/python benchmarks/speed.py

# Retrains the shipped body and face into build/. Their cards in docs/ say what DATA holds.
model: develop
	.venv/bin/python scripts/train_compact.py "$(DATA)" -o build
	.tools/uv/bin/uv pip install --quiet --python .venv --group face-training
	.venv/bin/python scripts/train_face.py "$(DATA)" -o build
