"""A photograph, as a viewer would show it."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

from ...capture.footage import MOST_PIXELS
from ...capture.opencv import cv2
from ...errors import LipwrightError


def read_photograph(path: Path, size: tuple[int, int]) -> np.ndarray:
    """Read a photograph as sRGB, rotated as its EXIF says, on white where transparent, and shrunk to fit `size`."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(file)
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            picture = np.array(_in_srgb(ImageOps.exif_transpose(image)))
        except Image.DecompressionBombError:
            raise LipwrightError(f"{path} has over {MOST_PIXELS // 10**6} megapixels: save a smaller copy.") from None
        except (OSError, ValueError, SyntaxError):
            raise LipwrightError(f"{path} is damaged, or is not a picture such as a JPEG, PNG or WebP.") from None
    own = np.array(picture.shape[1::-1])
    fitted = np.maximum(np.round(own * min(*size / own, 1)), 1).astype(int)
    return cv2.resize(picture, tuple(fitted), interpolation=cv2.INTER_AREA)


def _in_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # Deep grey, which Pillow would clip and not scale.
        image = Image.fromarray(np.uint8(np.clip(np.asarray(image) * (255 if image.mode == "F" else 1 / 257), 0, 255)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if profile:
        with suppress(ImageCms.PyCMSError):  # Viewers pass over a damaged profile too.
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")
