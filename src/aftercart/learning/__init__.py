"""Getting better with use: ratings, the review queue, retraining, prompt versions, and the figures to judge them by."""
