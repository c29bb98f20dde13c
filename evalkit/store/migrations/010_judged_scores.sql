-- An empty ranking counts as fully judged. Scores that were saved otherwise are worked out again.
DELETE FROM scores WHERE starts_with(metric, 'Judged(');
