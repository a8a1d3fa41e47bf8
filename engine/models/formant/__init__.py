"""The Audio2Face network (Karras, Aila, Laine, Herva and Lehtinen, 2017): sound and an emotional state to a face."""
