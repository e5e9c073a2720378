"""Having a model write rubrics, from the task and its start URL alone."""
