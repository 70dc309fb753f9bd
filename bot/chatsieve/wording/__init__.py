"""All that admins and members are shown. Buttons' answers are cut at 200 characters."""
