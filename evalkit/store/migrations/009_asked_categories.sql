-- The category of each row that a request asked for, where there was only their number.
-- The table is copied, since DuckDB cannot replay an ALTER that calls `repeat` after a crash.
ALTER TABLE generation_outcomes RENAME TO counted_outcomes;
CREATE TABLE generation_outcomes (
    dataset_id BIGINT NOT NULL,
    job_id BIGINT NOT NULL,
    chunk_id VARCHAR NOT NULL,
    asked VARCHAR[] NOT NULL,
    kept VARCHAR[] NOT NULL,
    dropped VARCHAR[] NOT NULL,
    failure VARCHAR NOT NULL
);
INSERT INTO generation_outcomes
SELECT * REPLACE (repeat([''], asked) AS asked) FROM counted_outcomes ORDER BY rowid;
DROP TABLE counted_outcomes;
