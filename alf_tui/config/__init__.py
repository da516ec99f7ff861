"""`.alf/config.yaml`: its shape, reading it, and finding what it leaves out."""
