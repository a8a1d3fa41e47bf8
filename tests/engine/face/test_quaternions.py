import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lipwright.engine.face import quaternions

DEGREES = st.integers(-12, 12).map(lambda steps: 15.0 * steps) | st.floats(-180, 180)


@given(DEGREES, DEGREES, DEGREES)
def test_angles_and_matrices_agree_with_scipy(yaw, pitch, roll):
    expected = Rotation.from_euler("YXZ", [yaw, -pitch, roll], degrees=True).as_matrix()
    rotation = quaternions.from_angles(yaw, pitch, roll)
    np.testing.assert_allclose(quaternions.to_matrix(rotation), expected, atol=1e-9)
    np.testing.assert_allclose(quaternions.to_matrix(quaternions.inverse(rotation)), expected.T, atol=1e-9)
    np.testing.assert_allclose(quaternions.to_matrix(quaternions.from_matrix(expected)), expected, atol=1e-9)
