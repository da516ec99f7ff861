"""What a job may read and write, enforced by the operating system."""
