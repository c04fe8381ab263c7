"""Draw docs/styles.png: the same evenly spaced moments of the demo, in each style.

python scripts/style_picture.py
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from strip import row

import gesticulate
from gesticulate.files import DEMO_SPEECH

MOMENTS, HEIGHT = 9, 240

model, rows = gesticulate.load(), []
for style in model.styles:
    clip = model.generate(DEMO_SPEECH, style=style).animation
    rows.append(row(clip, np.linspace(20, len(clip) - 40, MOMENTS).astype(int), 0, HEIGHT))
    ImageDraw.Draw(rows[-1]).text((4, 2), style, "black", font_size=14)
Image.fromarray(np.vstack(rows)).save(Path(__file__).parents[1] / "docs/styles.png", optimize=True)
