// What an app keeps.
