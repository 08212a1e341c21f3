"""The reading options, through the program."""

import json


def test_options_settle_a_table_on_standard_input(tagrank):
    table = "Nr;Worte;Date\n1;sea sky;01/02/2024\n"
    options = ["--field", "id=Nr", "--field", "tags=Worte", "--tag-separator", "space", "--date-order", "dmy"]
    ranked = json.loads(tagrank("rank", "-", "--method", "vote", *options, stdin=table).stdout)
    assert (ranked["id"], [tag["tag"] for tag in ranked["tags"]]) == ("1", ["sea", "sky"])


def test_a_field_needs_its_column(tagrank):
    done = tagrank("rank", "-", "--method", "vote", "--field", "tags", stdin="", status=1)
    assert "FIELD=COLUMN" in done.stderr


def test_videos_are_counted(tagrank, shared_data):
    done = tagrank("rank", shared_data / "samples/yfcc/dataset-25-columns.tsv", "--method", "vote")
    assert "997 photos ranked; 3 videos skipped" in done.stderr
