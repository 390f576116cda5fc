"""Pretrained text models, run as int8 on CTranslate2."""
