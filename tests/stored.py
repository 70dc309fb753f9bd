"""Ids that a page or a button would carry. They are not counted from one."""


def incident_ids(scene):
    return [number for (number,) in scene.rows("SELECT id FROM incidents ORDER BY id")]
