import pytest
from PIL import Image, ImageCms

pytest.importorskip("cv2")

from lipwright.engine.errors import LipwrightError
from lipwright.engine.video.portrait import photograph

SKIN = (200, 150, 120)


def read(path, image, **options):
    image.save(path, **options)
    return photograph.read_photograph(path, (100, 100))


def test_it_is_turned_as_its_camera_says_and_then_fitted(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(tmp_path / "a.jpg", Image.new("RGB", (400, 200)), exif=exif).shape == (100, 50, 3)


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("print.jpg", Image.new("RGB", (8, 8), SKIN).convert("CMYK"), SKIN),
        ("clear.png", Image.new("RGBA", (8, 8)), 255),
        ("deep.png", Image.new("I;16", (8, 8), 100 * 257), 100),
        ("deep.pgm", Image.new("I", (8, 8), 100 * 257), 100),
        ("real.tif", Image.new("F", (8, 8), 0.4), 102),
    ],
)
def test_any_kind_of_pixel_keeps_its_colour(tmp_path, name, image, colour):
    assert read(tmp_path / name, image)[0, 0] == pytest.approx(colour, abs=2)


def test_a_colour_profile_is_applied_unless_it_is_damaged(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    for profile, colour in ((swapped, SKIN[::-1]), (b"damaged", SKIN)):
        picture = read(tmp_path / "a.png", Image.new("RGB", (8, 8), SKIN), icc_profile=profile)
        assert picture[0, 0] == pytest.approx(colour, abs=2)


def test_too_many_pixels_are_named_as_the_cause(tmp_path, monkeypatch):
    for owner, limit in ((photograph, "MOST_PIXELS"), (Image, "MAX_IMAGE_PIXELS")):
        monkeypatch.setattr(owner, limit, 10)
        with pytest.raises(LipwrightError, match="megapixels"):
            read(tmp_path / "a.png", Image.new("RGB", (8, 8)))
