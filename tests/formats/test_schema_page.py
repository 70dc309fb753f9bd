from tests import schema_page


def test_the_page_shows_todays_schema():
    page = schema_page.PAGE.read_text(encoding="utf-8")
    assert page == schema_page.text(), "run: python -m tests.schema_page"
