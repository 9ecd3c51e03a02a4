"""The local judge: is a typed message pushback, and is it lasting guidance?"""
