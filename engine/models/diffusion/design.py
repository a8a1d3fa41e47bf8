"""The architecture of a diffusion model, as its file records it. It needs no torch."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Size = Annotated[int, Meta(ge=1, le=16_384)]
Depth = Annotated[int, Meta(ge=0, le=64)]
Decoder = Literal["transformer", "gru"]


class Layout(Struct, frozen=True):
    """The architecture of a wav2vec 2.0 or HuBERT encoder: the only settings that are passed to `transformers`."""

    model_type: Literal["wav2vec2", "hubert"]
    hidden_size: Size
    num_hidden_layers: Depth
    num_attention_heads: Size
    intermediate_size: Size
    conv_dim: tuple[Size, ...]
    conv_stride: tuple[Size, ...]
    conv_kernel: tuple[Size, ...]
    conv_bias: bool
    feat_extract_norm: Literal["group", "layer"]
    num_conv_pos_embeddings: Size
    num_conv_pos_embedding_groups: Size
    do_stable_layer_norm: bool
    hidden_act: str = "gelu"
    feat_extract_activation: str = "gelu"
    layer_norm_eps: float = 1e-5
    feat_proj_layer_norm: bool = True
    conv_pos_batch_norm: bool = False


class Design(Struct, frozen=True, omit_defaults=True):
    further: tuple[str, ...] = ()
    """The blend shapes that the model predicts in addition to `MOTION`."""
    emotions: tuple[str, ...] = ()
    """The emotions that the model is conditioned on."""
    listener_depth: Depth = 4
    """The audio encoder's Transformer layers."""
    hidden: Size = 1536
    """The feed-forward units in each of those layers, in a Whisper encoder."""
    explicit: bool = False
    """Whether the encoder's latent is vocal effort and a first estimate of the motion, and not learned freely."""
    denoiser_width: Size = 128
    denoiser_depth: Depth = 3
    decoder: Decoder = "transformer"
    diffusion: bool = True
    encoder: Layout | None = None
    """The layout of a pretrained encoder whose weights are in the model's file."""
