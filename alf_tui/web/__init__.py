"""The app in a browser: `server` guards the door, and runs `guest` once for each page that is open."""
