"""Motion for VSeeFace, Unity, Unreal and others, by the Virtual Motion Capture protocol."""

from gesticulate.server.vmc.sender import VmcSender

__all__ = ["VmcSender"]
