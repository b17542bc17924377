"""The Hugging Face Hub's evaluation results: `model-index` in cards, and `.eval_results/`."""
