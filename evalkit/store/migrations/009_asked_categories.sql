-- The category of each row that a request asked for, where there was only their number.
ALTER TABLE generation_outcomes ALTER asked TYPE VARCHAR[] USING repeat([''], asked);
